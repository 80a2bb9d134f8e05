/*
 * Puts records in time order. Each CPU's ring is in order already, so a round is a few ascending
 * runs, which are merged stably. All zeroes is an empty queue.
 */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "format/data/record-source.h"

struct queued_record {
	u64 time;
	const struct record_header *header;
	u64 offset;
};

typedef VEC(struct queued_record) queued_records;

struct order_queue {
	queued_records records;
	queued_records scratch;
	size_t sorted;	 /* how many at the front are in order */
	size_t released; /* how many records the last release handed out */
	u64 newest_time;
	u64 previous_round_time;
	u64 released_time;
	u64 late_records; /* released after a newer one, against the promise of the rounds */
	/* Copies of transient records. A record waits for at most two rounds. */
	struct arena copies[2];
	unsigned int round;
	u64 copied_bytes; /* in this round */
};

/* A file without rounds is released in pieces of this many bytes or records, to bound memory. */
#define ORDER_MOST_COPIED_BYTES (1ULL << 30)
#define ORDER_MOST_RECORDS (32UL << 20)

void order__add_slowly(struct order_queue *queue, const struct record *record, u64 time);

static inline void order__add(struct order_queue *queue, const struct record *record, u64 time)
{
	if (unlikely(record->transient || queue->released ||
		     queue->records.len == queue->records.cap))
		order__add_slowly(queue, record, time);
	else
		queue->records.items[queue->records.len++] =
			(struct queued_record){ time, record->header, record->offset };
}

static inline bool order__is_full(const struct order_queue *queue)
{
	return queue->copied_bytes > ORDER_MOST_COPIED_BYTES ||
	       queue->records.len - queue->released > ORDER_MOST_RECORDS;
}

/*
 * Each returns a number of records, which lie in order at the front of queue->records until the
 * next call on the queue. Ending a round releases only those up to the previous round's greatest
 * time.
 */
size_t order__end_round(struct order_queue *queue);
size_t order__drain(struct order_queue *queue);
void order__free(struct order_queue *queue);
