/* The argument of buildid-cache --prune: an age, a size, or both. */
#pragma once

#include "base/error.h"

struct cache_limits {
	bool has_age, has_size;
	u64 seconds, bytes;
};

/* Adds to a struct cache_limits. What could be misread is refused: files are deleted by it. */
struct error *option_cache_limits(void *limits, const char *argument);
