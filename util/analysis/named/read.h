/* From a recording's profile to named frames. */
#pragma once

#include "analysis/named/named-profile.h"

struct named_request {
	const struct session_options *session; /* its filters apply; its input does not */
	bool with_lines;		       /* tell frames apart by address, with source lines */
	bool with_inlines; /* by default also in stacks that were not unwound while reading */
	bool with_times;   /* keep the time of each sample, loss, fork and exit */
	bool with_wakers;  /* and what ended each wait */
	bool with_cgroups;
	bool without_advice; /* on cut stacks and missing names, which takes unwind tables to find
			      */
	bool counts_objects; /* of the heap, in place of its samples */
	const char *name;    /* for messages, in place of the path; or NULL */
};

/* Adds a recording, unless it is there; NULL is the default one. Free the profile if this fails. */
struct error *named_profile__read(struct named_profile *profile,
				  const struct named_request *request, const char *path)
	__must_check;
