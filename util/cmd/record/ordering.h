/*
 * The recorder's one ordering step. A ring is drained a moment after its neighbour, so a batch may
 * have a sample and lack the mapping or the switch that came just before it on another CPU. Each
 * batch therefore has a horizon, a time from before its draining began, and the few records that
 * are later than that wait for the next batch. All zeroes is empty.
 */
#pragma once

#include "format/data/order.h"
#include "format/event/evlist.h"

/* The horizon of a file's first and last batches, which hold nothing back. */
#define NO_HORIZON (~0ULL)

struct ordering {
	struct order_queue queue;
	bool ends_round; /* the last batch had FINISHED_ROUND, which is not among the records */

	/* Private. */
	struct strbuf held, held_before;
	u64 newest_time;
};

/*
 * Returns a number of records, which lie in order at the front of ordering->queue.records, and last
 * until the next call or as long as @batch.
 */
size_t ordering__release(struct ordering *ordering, const struct evlist *events,
			 const struct strbuf *batch, u64 horizon);
void ordering__free(struct ordering *ordering);
