/* Reads recordings into runs. */
#pragma once

#include "analysis/regress/runs.h"
#include "model/session/session-options.h"

struct load_request {
	const struct session_options *options;
	const char *event;		/* NULL for the first */
	const str_vec *paths[NR_SIDES]; /* neither may be empty */
};

/* Free @runs even if this fails. */
struct error *runs__load(struct runs *runs, const struct load_request *request) __must_check;
