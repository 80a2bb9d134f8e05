/*
 * Works through numbered items on all of a pool's threads, and writes their text in order. A lane
 * takes one item at a time, in ascending order, so what belongs to a lane needs no lock.
 */
#pragma once

#include <pthread.h>

#include "base/output.h"
#include "base/pool.h"
#include "base/vec.h"

struct conveyor;

typedef void conveyor_work(struct conveyor *conveyor, unsigned int lane, u64 item,
			   struct strbuf *text);

/* Embedded in its owner. Only the thread that starts it adds items, and that thread is lane 0. */
struct conveyor {
	unsigned int nr_lanes;
	unsigned int window; /* item N is done by the time that item N + window can be prepared */
	u64 nr_added;

	/* Private. The lock guards all below it, and changes to nr_added. */
	conveyor_work *work;
	struct pool *pool;
	struct output *out;
	pthread_mutex_t lock;
	pthread_cond_t advanced;
	struct conveyor_lane *lanes;
	struct conveyor_slot *slots;
	VEC(struct strbuf) spare_texts;
	u64 nr_started, nr_written;
	bool is_writing, cannot_write;
};

/* It must not move. Nothing else may use @out, which can be NULL, while items are under way. */
void conveyor__start(struct conveyor *conveyor, struct pool *pool, unsigned int most_lanes,
		     conveyor_work *work, struct output *out);
/* Adds item nr_added, and works here while the window is full. False once output has failed. */
bool conveyor__add(struct conveyor *conveyor);
/* Returns once every item is done and written. More may be added afterwards. */
void conveyor__drain(struct conveyor *conveyor);
/* Drains it first. */
void conveyor__end(struct conveyor *conveyor);
