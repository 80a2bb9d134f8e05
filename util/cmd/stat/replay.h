/* "perf stat report": prints the counts of a recording as "perf stat" would have. */
#pragma once

#include "cmd/stat/stat-options.h"

/* Only the layout is taken from @options; an aggregation replaces the recording's own. */
struct error *replay__run(const struct stat_options *options, const char *path, bool force)
	__must_check;
