/* Cost that went from one function to another, as when the compiler inlines differently. */
#pragma once

#include "analysis/regress/verdict.h"

/* Marks as moved the slower functions whose gain is what related ones lost, and those with them. */
void verdict__excuse_moves(struct verdict *verdict, double risk);
