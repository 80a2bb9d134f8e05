/* The events that sample loads and stores with their address, source and latency. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

/* Bits. */
enum memory_kind {
	MEMORY_LOADS = 1,
	MEMORY_STORES = 2,
	MEMORY_BOTH = MEMORY_LOADS | MEMORY_STORES,
};

struct memory_request {
	u32 least_latency;  /* in cycles, of the loads to sample; 0 for the usual */
	bool one_privilege; /* only user space or only the kernel */
};

struct memory_event {
	const char *tag; /* its name for perf mem */
	enum memory_kind kind;
	char *text; /* for -e */
};

typedef VEC(struct memory_event) memory_events;

/* Adds all that this machine has. None is an error that says why. */
struct error *memory_events__find(memory_events *events, const struct memory_request *request)
	__must_check;
void memory_events__free(memory_events *events);
