/* From the findings to the exit status. */
#pragma once

#include "analysis/regress/verdict.h"

/* Sets the outcome and, where more than noise stands in the way of a pass, the doubt. */
void verdict__decide(struct verdict *verdict);
