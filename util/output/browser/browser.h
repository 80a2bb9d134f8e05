/* The interactive view of a profile, for a recording or for live samples. */
#pragma once

#include "output/browser/browser-source.h"

/* Opens the terminal, runs until the user leaves, and closes it. The first load() comes before. */
struct error *browser__run(struct browser_source *source) __must_check;

/* Changes the options to what the query asks. They then point into it: copy the sort to keep it. */
void hist_options__take_query(struct hist_options *options, const struct browser_query *query);
