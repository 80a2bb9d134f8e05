/* The later steps of verdict__reach(), in their order. Each has a file of its own. */
#pragma once

#include "analysis/regress/verdict.h"

/* Between sides that did not take turns, the same work may take this many times as long. */
#define MOST_DRIFT 1.5

/* Marks as moved the slower functions whose gain is what related ones lost, and those with them. */
void verdict__excuse_moves(struct verdict *verdict, double risk);
/* Widens the intervals, and withdraws each finding that the data cannot support. */
void verdict__make_allowances(struct verdict *verdict);
/* Sets the outcome and, where more than noise stands in the way of a pass, the doubt. */
void verdict__decide(struct verdict *verdict);
