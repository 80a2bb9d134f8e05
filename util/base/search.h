/* Binary search of a vector that is sorted by one of its items' members, a u64. */
#pragma once

#include "base/vec.h"

static inline size_t count_keys_until(const u64 *first_key, size_t count, size_t stride, u64 limit)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (*(const u64 *)((const char *)first_key + middle * stride) <= limit)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* How many items have a @member of at most @limit, which is also the index of the next one. */
#define vec_count_until(vec, member, limit)                                                       \
	((vec)->len ?                                                                             \
		 count_keys_until(&(vec)->items->member, (vec)->len, vec_item_size(vec), limit) : \
		 0)
