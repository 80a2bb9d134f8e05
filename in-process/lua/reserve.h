/*
 * Address space that is set aside when profiling starts, so that the signal handler can take memory
 * without allocating. A page costs nothing until it is used. One owner at a time.
 */
#pragma once

#include "base/compiler.h"

struct reserve {
	u8 *start;
	size_t size, used;
};

/* Returns 0 or an errno value. */
int reserve__open(struct reserve *reserve);
/* By value, since it may lie in its own memory. */
void reserve__close(struct reserve reserve);
/* Zeroed and aligned, or NULL if too little is left. */
void *reserve__take(struct reserve *reserve, u64 size);
