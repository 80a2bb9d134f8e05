/* Mean and deviation of a series that is not kept, by Welford's method. All zeroes is empty. */
#pragma once

#include "base/compiler.h"

struct running_mean {
	u64 count;
	double mean;
	double squares; /* the sum of squared distances from the mean */
};

void running_mean__add(struct running_mean *series, double value);
/* The standard error of the mean; 0 with fewer than two values. */
double running_mean__error(const struct running_mean *series);
/* The same as a percentage of the mean. */
double running_mean__error_percent(const struct running_mean *series);
