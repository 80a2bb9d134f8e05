/* The steps from two sets of runs to a verdict. */
#pragma once

#include "analysis/regress/verdict.h"

/* @runs must outlive the verdict. */
void verdict__reach(struct verdict *verdict, const struct runs *runs, struct criteria criteria);
