/* From a recording's profile to named frames. */
#pragma once

#include "analysis/named/named-profile.h"

struct named_request {
	const struct session_options *session; /* its filters apply; its input does not */
	bool with_lines;  /* tell frames apart by address, with source lines and inlined calls */
	bool with_times;  /* keep each sample's time */
	const char *name; /* for messages, in place of the path; or NULL */
};

/* Adds a recording, unless it is there; NULL is the default one. Free the profile if this fails. */
struct error *named_profile__read(struct named_profile *profile,
				  const struct named_request *request, const char *path)
	__must_check;
