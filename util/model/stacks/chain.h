/* A sample's return addresses, from whichever form they were recorded in. */
#pragma once

#include "format/event/evsel.h"
#include "model/machine/unwinder.h"

/* Where the kernel stops walking frame pointers, unless the event or a sysctl says otherwise. */
#define USUAL_KERNEL_STACK_LIMIT 127

enum chain_origin {
	CHAIN_FROM_KERNEL, /* so callers are return addresses; in the others they are inside the
			    * call
			    */
	CHAIN_FROM_COPY,
	CHAIN_FROM_RECORDER,
	CHAIN_FROM_BRANCHES
};

struct call_chain {
	const unaligned_u64 *addresses; /* as the kernel writes them, with its markers */
	size_t length;
	enum chain_origin origin;
	const struct perf_event_attr *attr; /* of the event that recorded it */
};

/* One thread's. Call unwinder__init() on the first member, and leave the other zero. */
struct chain_finder {
	struct unwinder unwinder;
	u64_vec addresses;
};

/* Returns false if the sample has none. The addresses last until the next call. */
bool chain_finder__find(struct chain_finder *finder, const struct evsel *evsel,
			const struct sample *sample, const struct address_space *space,
			struct call_chain *chain);
void chain_finder__free(struct chain_finder *finder);

/* The most frames that the kernel would have collected. */
static inline u16 call_chain__kernel_limit(const struct call_chain *chain)
{
	return chain->attr->sample_max_stack ?: USUAL_KERNEL_STACK_LIMIT;
}
