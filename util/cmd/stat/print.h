/* Counts as a table, CSV or JSON. Only the table follows the locale. */
#pragma once

#include "cmd/stat/figures.h"

struct stat_view {
	const struct stat_options *options;
	const bound_metrics *metrics;
	const struct tally *tally;
	u64 interval;	  /* its number, from 1; or 0 for the totals */
	u64 timestamp_ns; /* of the interval's end */
};

/* It switches the process's locale meanwhile, so no other thread may be formatting numbers. */
void stat_view__print(const struct stat_view *view, struct strbuf *out);
