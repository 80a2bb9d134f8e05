/*
 * The kernel's records, emptied from the rings by a thread of their own so that slow output does
 * not cost any. If too many wait, the thread pauses, and then it is the kernel that drops and
 * counts.
 */
#pragma once

#include <pthread.h>

#include "cmd/record/sampling.h"

/*
 * Records that the feed adds, with a time. Between the two a ring was full, and anything may be
 * missing. The kernel's LOST record comes only afterwards, when that CPU next has a record.
 */
enum feed_record {
	RECORD_GAP_BEGIN = RECORD_TYPE_LIMIT,
	RECORD_GAP_END,
};

struct feed {
	int ready_fd; /* readable when there is something to take */

	/* Private. */
	const struct sample_layout *layout;
	bool ends_with_tasks;
	ring_list *rings;
	watch_list watched; /* the thread's: the signal to stop, and then the events */
	int stop_fd;
	pthread_t thread;
	bool is_running;
	pthread_mutex_t lock;
	struct strbuf waiting; /* guarded by the lock, as is the next */
	bool tasks_are_gone;
};

/* The thread owns the rings until the feed is stopped. It must not move. Free it in any case. */
struct error *feed__start(struct feed *feed, const struct counters *counters, ring_list *rings)
	__must_check;
/*
 * Replaces @records with what has come since, in rounds. Returns false once the tasks that were
 * attached to have all exited.
 */
bool feed__take(struct feed *feed, struct strbuf *records);
/* Empties the rings a last time, for a last take. */
void feed__stop(struct feed *feed);
/* Safe on a feed that is all zeroes. */
void feed__free(struct feed *feed);
