/* The buffers that the kernel writes records into: one for each CPU, shared by all events, and a
 * second for the events with write_backward. */
#pragma once

#include "capture/counters.h"

struct ring {
	struct perf_event_mmap_page *control;
	const char *data;
	size_t size;	     /* a power of two */
	bool overwrites;     /* the kernel never waits for us, and replaces the oldest records */
	bool came_near_full; /* at some drain; unless it did, it had room for every record */
	u64 copied_head;     /* of such a ring, at the last copy */
};

typedef VEC(struct ring) ring_list;

/*
 * Appends all the records that are ready, and gives their space back to the kernel. Returns the
 * least room that the ring can have had since the last call.
 */
size_t ring__drain(struct ring *ring, struct strbuf *records);
/* For a ring that overwrites: appends what is new since the last call, oldest first. */
void ring__copy_latest(struct ring *ring, struct strbuf *records);

/* @size is in bytes. With @may_shrink it is halved until the locked-memory limit allows it. */
struct error *rings__map(ring_list *rings, const struct counters *counters, size_t size,
			 bool may_shrink) __must_check;
void rings__unmap(ring_list *rings);
