/* The buffers that the kernel writes records into: one for each CPU, shared by all events. */
#pragma once

#include "capture/counters.h"

struct ring {
	struct perf_event_mmap_page *control;
	const char *data;
	size_t size; /* a power of two */
};

typedef VEC(struct ring) ring_list;

/* Appends all the records that are ready, and gives their space back to the kernel. */
void ring__drain(struct ring *ring, struct strbuf *records);

/* @size is in bytes. With @may_shrink it is halved until the locked-memory limit allows it. */
struct error *rings__map(ring_list *rings, const struct counters *counters, size_t size,
			 bool may_shrink) __must_check;
void rings__unmap(ring_list *rings);
