/* What a counter reads, and the estimate for the time that it was switched out. */
#pragma once

#include "base/compiler.h"

/* Counters that ran for this much of their time did not take turns. */
#define LEAST_WHOLE_SHARE 0.98

struct reading {
	u64 value;
	u64 enabled, running; /* nanoseconds; running is less when counters take turns */
};

static inline struct reading reading__since(struct reading now, struct reading before)
{
	return (struct reading){ now.value - before.value, now.enabled - before.enabled,
				 now.running - before.running };
}

/* The sum of several counters of one event. All zeroes is an empty sum. */
struct reading_sum {
	struct reading raw;
	double scaled;	      /* of the counters that ran, each by its own share of the time */
	u64 enabled_that_ran; /* their time enabled */
	u32 nr_counters;
};

void reading_sum__add(struct reading_sum *sum, struct reading reading);
/* What would have been counted had every counter run all the time. */
double reading_sum__estimate(const struct reading_sum *sum);
