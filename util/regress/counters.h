/* The counters that were saved beside the recordings, set against each other. */
#pragma once

#include "regress/verdict.h"

/* Adds those that every run has in a perf.out beside its recording, if each side has several. */
void verdict__add_counters(struct verdict *verdict, const str_vec *const recordings[NR_SIDES],
			   str_vec *warnings);
