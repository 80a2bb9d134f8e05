/* When an experiment without a fixed number of runs looks at its results, and when it may stop. */
#pragma once

#include "analysis/regress/verdict.h"

/* How many runs a side precede the look with this number, counted from 0. */
size_t runs_before_look(unsigned int look);
/* Whether more runs are unlikely to change the verdict. */
bool verdict__is_clear(const struct verdict *verdict, unsigned int look);
