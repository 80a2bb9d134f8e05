/*
 * The buffers that the kernel writes records into. Each CPU has one that the events share, one for
 * those with write_backward, and one for the events that are kept apart. Where the target is
 * per thread, each thread has those instead.
 */
#pragma once

#include <poll.h>

#include "capture/losses.h"

struct ring {
	struct perf_event_mmap_page *control;
	const char *data;
	size_t size;	 /* a power of two */
	bool overwrites; /* the kernel never waits for us, and replaces the oldest records */
	u64 copied_head; /* of a ring that overwrites, at the last copy */
	size_t run;	 /* which run of the counters' slots writes to it */
	bool has_mappings, is_apart;
	size_t largest_record; /* that is expected or has come; with less room, one may be lost */
	u64 latest_time;       /* of the records that have been looked at */
	/* If set, it appends each drained record, and may leave out bytes. It gets @events. */
	void (*copy_record)(const struct evlist *events, const struct record_header *record,
			    struct strbuf *out);
	const struct evlist *events;
	const struct evsel *owner; /* the first that writes to it */
};

typedef VEC(struct ring) ring_list;
typedef VEC(struct pollfd) watch_list;

/*
 * For a ring that does not overwrite: appends all the records that are ready, and gives their space
 * back to the kernel. Returns whether some record may have found no room, and then fills in @gap.
 */
bool ring__drain(struct ring *ring, struct strbuf *records, struct loss *gap);
/* In bytes, of a ring that is not overwritten. */
size_t ring__unread(const struct ring *ring);
/* Drains each, and appends a record for each gap. */
void rings__drain(ring_list *rings, struct strbuf *records);
/* Of the records that have come so far. Any that is no later has come too. */
u64 rings__newest_time(ring_list *rings);
/* For a ring that overwrites: appends what is new since the last call, oldest first. */
void ring__copy_latest(struct ring *ring, struct strbuf *records);

/* Beside a shared ring of @size bytes. */
size_t ring_size_apart(size_t size);
/* @size is in bytes. With @may_shrink it is halved until the locked-memory limit allows it. */
struct error *rings__map(ring_list *rings, const struct counters *counters, size_t size,
			 bool may_shrink) __must_check;
void rings__unmap(ring_list *rings);

/* Appends the descriptors that wake for a filling ring. @tracker's hang up with their thread. */
void counters__watch(const struct counters *counters, const struct evsel *tracker,
		     watch_list *watched);
/* After a poll: drops those from index @first on that have hung up. Returns how many remain. */
size_t watch_list__forget_exited(watch_list *watched, size_t first);
