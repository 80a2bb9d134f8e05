#pragma once

#include "base/pool.h"

/* As qsort_r(), on all of the pool's threads. Equal items may come in any order. */
void pool__sort(struct pool *pool, void *items, size_t count, size_t size,
		int (*compare)(const void *a, const void *b, void *context), void *context);
