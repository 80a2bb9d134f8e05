/* What a counter reads, and the estimate for the time that it was switched out. */
#pragma once

#include "base/compiler.h"

/* Counters that ran for this much of their time did not take turns. */
#define LEAST_WHOLE_SHARE 0.98

struct timed_count {
	u64 value;
	u64 enabled, running; /* nanoseconds; running is less when counters take turns */
};

static inline struct timed_count timed_count__since(struct timed_count now,
						    struct timed_count before)
{
	return (struct timed_count){ now.value - before.value, now.enabled - before.enabled,
				     now.running - before.running };
}

/* The sum of several counters of one event. All zeroes is an empty sum. */
struct timed_count_sum {
	struct timed_count raw;
	double scaled;	      /* of the counters that ran, each by its own share of the time */
	u64 enabled_that_ran; /* their time enabled */
	u32 nr_counters;
};

void timed_count_sum__add(struct timed_count_sum *sum, struct timed_count reading);
/* What would have been counted had every counter run all the time. */
double timed_count_sum__estimate(const struct timed_count_sum *sum);
