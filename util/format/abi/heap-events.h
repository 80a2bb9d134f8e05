/* The events of record --heap. */
#pragma once

#include "format/abi/sample.h"

/* The preloaded library is a file in memory. The kernel adds " (deleted)" to its path. */
#define HEAP_HELPER_NAME "perf-heap-helper"
#define HEAP_HELPER_PATH "/memfd:" HEAP_HELPER_NAME

enum heap_event {
	NOT_OF_THE_HEAP,
	/* A reader makes the samples of the three after it. */
	HEAP_ALLOCATED,
	HEAP_COUNT,
	HEAP_PEAK,
	HEAP_LIVE,
	/* Likewise of the one after it. */
	HEAP_MAPPED,
	HEAP_STILL_MAPPED,
	/* No view has its samples. They end those of HEAP_ALLOCATED, or with a size of HEAP_MAPPED.
	 */
	HEAP_FREED,
	NR_HEAP_EVENTS
};

/* The raw data of a stored sample. Its period is the bytes that it stands for. */
struct heap_range {
	u32 count; /* the calls that it stands for */
	u64 address, size;
} __unaligned;

static inline const char *heap_event__name(enum heap_event event)
{
	static const char *const names[NR_HEAP_EVENTS] = { "",		"heap-alloc", "heap-count",
							   "heap-peak", "heap-live",  "mmap-alloc",
							   "mmap-live", "heap-free" };

	return names[event];
}

static inline enum heap_event heap_event__named(const char *name)
{
	enum heap_event event = NR_HEAP_EVENTS - 1;

	while (event && strcmp(name, heap_event__name(event)) != 0)
		event--;
	return event;
}

/* Whether its samples tell of one moment, and keep the times at which they were allocated. */
static inline bool heap_event__is_state(enum heap_event event)
{
	return event == HEAP_PEAK || event == HEAP_LIVE || event == HEAP_STILL_MAPPED;
}

/* NULL if the sample has none. */
static inline const struct heap_range *sample__heap_range(const struct sample *sample)
{
	return sample->details->raw_size >= sizeof(struct heap_range) ? sample->details->raw : NULL;
}
