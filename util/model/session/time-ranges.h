/* The argument of --time: "START,STOP" in seconds, or slices in percent of the recording. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct time_range {
	u64 first, last; /* both included */
};

typedef VEC(struct time_range) time_ranges; /* in order of their starts; they may overlap */

/* @recorded is the time of the first and last sample, or NULL if the recording does not say. */
struct error *time_ranges__parse(time_ranges *ranges, const char *text,
				 const struct time_range *recorded) __must_check;

static inline bool time_ranges__contain(const time_ranges *ranges, u64 time)
{
	vec_for_each(range, ranges) {
		if (time >= range->first && time <= range->last)
			return true;
	}
	return false;
}
