/* Which flame graph is wanted. */
#pragma once

#include "base/log.h"
#include "model/session/session-options.h"

enum flame_format {
	FLAME_HTML,
	FLAME_SVG
};

struct flame_request {
	const struct session_options *session;
	const str_vec *recordings;     /* none for the default one */
	const str_vec *old_recordings; /* to compare with, or NULL */
	const char *recordings_name;   /* for messages, where their paths mean nothing; or NULL */

	enum flame_format format;
	const char *event;	 /* NULL for all, or in SVG for the first */
	const char *first_event; /* or else the one to start with; or NULL */
	const char *title;
	const char *verdict;		    /* text to show above a page's graph, or NULL */
	const struct warning_log *warnings; /* of making the recordings, or NULL */
	u32 most_detail; /* of a page, in samples and in calls; 0 for the default */
	bool inverted;
	bool with_source; /* a page holds the text around the sampled lines */
};
