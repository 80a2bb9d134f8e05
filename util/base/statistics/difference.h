/* The difference between the means of two sets of measurements, and how well it is known. */
#pragma once

#include "base/compiler.h"

struct measurements {
	const double *values;
	size_t count;	       /* at least 2 */
	size_t trimmed;	       /* how many of the lowest, and of the highest, are set aside */
	double least_variance; /* of one value: what the instrument cannot resolve */
};

struct difference {
	double before, after; /* the means */
	double change;	      /* after less before */
	double untrimmed;     /* the same if nothing were set aside */
	double error;	      /* the standard error of @change */
	double freedom;
};

/* Welch's method, which with trimming is Yuen's. */
struct difference difference_of_groups(const struct measurements *before,
				       const struct measurements *after);
/* The same for values taken in pairs. The counts must agree. Whole pairs are set aside. */
struct difference difference_of_pairs(const struct measurements *before,
				      const struct measurements *after);
/* How far the true change lies below the estimate, or above it, with probability @tail each. */
double difference__margin(const struct difference *difference, double tail);

/* Pearson's coefficient; 0 if either series is constant. */
double correlation(const double *first, const double *second, size_t count);
