/* The addresses of the live allocations that were sampled. A fork starts with none. */
#pragma once

#include <stdatomic.h>

#include "base/compiler.h"

#define FILTER_BITS 17

/* For each hash, how many there are. It is NULL until the first is added. */
extern atomic_ushort *_Atomic sampled_filter;

static inline u64 hash_address(uintptr_t address)
{
	return (address >> 3) * 0x9e3779b97f4a7c15ULL;
}

/* Every free asks this, so it takes no lock. */
static inline bool sampled__may_have(uintptr_t address)
{
	atomic_ushort *filter = atomic_load_explicit(&sampled_filter, memory_order_acquire);

	return filter && atomic_load_explicit(&filter[hash_address(address) >> (64 - FILTER_BITS)],
					      memory_order_relaxed);
}

/* Returns false if there is no memory for it. */
bool sampled__add(uintptr_t address);
/* Returns whether it was there. */
bool sampled__remove(uintptr_t address);
/* Likewise. If it is there, @first is called while no other thread can add or remove any. */
bool sampled__remove_after(uintptr_t address, void (*first)(uintptr_t address));
