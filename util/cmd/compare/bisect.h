/* Finds the first commit that is slower than the old side. */
#pragma once

#include "cmd/compare/experiment.h"
#include "cmd/compare/trees.h"

/*
 * @slow has found the working tree slower, and stays the caller's. Prints the commit and its
 * verdict, or reports an error.
 */
enum outcome bisect__run(const struct experiment *slow, struct trees *trees,
			 const struct experiment_plan *plan);
