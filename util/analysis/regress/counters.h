/* What was counted beside the samples: each run's perf.out, and its wall time. */
#pragma once

#include "analysis/regress/runs.h"

/* Adds the counters that every run has. Without saved ones, wall time is from the recordings. */
void runs__add_counters(struct runs *runs, const str_vec *const recordings[NR_SIDES]);
