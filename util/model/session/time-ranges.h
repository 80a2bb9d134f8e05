/* The argument of --time: "START,STOP" in seconds, in times of day or as lengths before the end;
 * "last LENGTH"; or slices in percent. */
#pragma once

#include "format/data/wall-clock.h"

struct time_range {
	u64 first, last; /* both included */
};

typedef VEC(struct time_range) time_ranges; /* in order of their starts; they may overlap */

/* What a recording says of its times. */
struct time_basis {
	struct time_range span; /* of its samples */
	struct wall_clock clock;
	bool has_span, has_clock;
};

struct time_basis time_basis__of(const struct feature_set *features);
struct error *time_ranges__parse(time_ranges *ranges, const char *text,
				 const struct time_basis *basis) __must_check;

static inline bool time_ranges__contain(const time_ranges *ranges, u64 time)
{
	vec_for_each(range, ranges) {
		if (time >= range->first && time <= range->last)
			return true;
	}
	return false;
}
