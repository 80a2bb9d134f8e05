/*
 * Live records from the kernel. A thread of its own empties the rings, so that a slow screen or a
 * large symbol table costs no records of what is mapped where.
 */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "cmd/record/sampling.h"

/* What has come since the last take. */
struct tap_delivery {
	struct strbuf records; /* in rounds */
	u64 dropped_samples;   /* for want of room */
	bool dropped_others;
	bool ended; /* the threads that were attached to have all exited */
};

struct tap {
	struct record_options *options;
	struct counters counters;

	/* Private. */
	ring_list rings;
	watch_list watched; /* the thread's: the signal to stop, and then the events */
	int stop_fd;
	pthread_t thread;
	bool is_running;
	sem_t started;
	struct error *failure_to_start;
	pthread_mutex_t lock;
	struct tap_delivery waiting; /* guarded by the lock */
};

/* Opens the configured events and starts them. It must not move. Close it even if this fails. */
struct error *tap__open(struct tap *tap, struct record_options *options) __must_check;
/* Replaces what @delivery holds, and reuses its buffer. */
void tap__take(struct tap *tap, struct tap_delivery *delivery);
/* Safe on a tap that is all zeroes. */
void tap__close(struct tap *tap);
