/* All that "perf stat" does after reading its options: the runs, their hooks and the output. */
#pragma once

#include "cmd/stat/counting.h"

struct series_output {
	const char *path; /* or NULL for the descriptor */
	int fd;
	bool append;
};

/* @outcome is that of the first run that failed. Runs that ended before an error are printed. */
struct error *series__run(struct stat_options *options, const struct series_output *destination,
			  struct run_outcome *outcome) __must_check;
