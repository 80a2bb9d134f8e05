/* Plain "perf diff": reads the recordings and prints a table for each event that they share. */
#pragma once

#include "output/text/diff-text.h"

#define USUAL_DIFF_SORT "dso,symbol"

struct diff_request {
	struct session_options session; /* its time may hold a span for each file, between colons */
	struct hist_options hist;
	struct diff_style style;
	u32 order; /* the side that orders the rows */
	bool paired_only, dump;
};

struct error *diff_tables__print(const struct diff_request *request, const char *const *paths,
				 size_t nr_paths) __must_check;
