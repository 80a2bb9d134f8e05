/* All that "perf stat" does after reading its options: the runs, their hooks and the output. */
#pragma once

#include "cmd/stat/counting.h"

/* @outcome is that of the first run that failed. Runs that ended before an error are printed. */
struct error *series__run(struct stat_options *options, struct run_outcome *outcome) __must_check;
