/*
 * Samples allocations by bytes. The distances between samples are exponential, so one of any size
 * is taken with a probability that the recorder knows.
 */
#pragma once

#include "in-process/heap/sampled.h"
#include "in-process/helper/channel.h"

extern PER_THREAD u64 bytes_until_sample, sampler_random_state;

/* It changes whenever this thread's sampler is told of an allocation. */
static inline u64 sampler__mark(void)
{
	return bytes_until_sample ^ sampler_random_state;
}

/* The whole cost of most allocations. If it returns true, pass the result to sampler__take(). */
static inline bool sampler__is_due(size_t size)
{
	u64 left;

	if (unlikely(__builtin_sub_overflow(bytes_until_sample, size ?: 1, &left)))
		return true;
	bytes_until_sample = left;
	return false;
}

/* Each returns @memory, which may be NULL, and keeps errno. */
void *sampler__take(void *memory, size_t size);
void *sampler__take_mapping(void *memory, size_t size);

#define SAMPLED(call, size) (likely(!sampler__is_due(size)) ? (call) : sampler__take(call, size))

void sampler__release_slowly(void *memory);

/* Before the memory is freed, or another thread could have it first. */
static inline void sampler__release(void *memory)
{
	if (unlikely(sampled__may_have((uintptr_t)memory)) && memory)
		sampler__release_slowly(memory);
}

/* Calls @reallocate, and takes it for a free of @memory unless it fails. */
void *sampler__move(void *(*reallocate)(void *memory, size_t size, int flags), void *memory,
		    size_t size, int flags);

/* Before it is unmapped. Returns whether a mapping that was taken begins there. */
bool sampler__release_mapping(void *memory, size_t size);
