/* Repeatable random numbers for property tests. */
#pragma once

#include "base/compiler.h"

static inline u64 random_below(u64 *seed, u64 limit)
{
	*seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
	return (*seed ^ *seed >> 29) % limit;
}
