/* What the spread of the runs does not show: samples that are missing, and a machine that drifts.
 */
#pragma once

#include "analysis/regress/verdict.h"

/* Between sides that did not take turns, the same work may take this many times as long. */
#define MOST_DRIFT 1.5

/* Widens the intervals, and withdraws each finding that the data cannot support. */
void verdict__make_allowances(struct verdict *verdict);
