/*
 * The moments at which threads are woken. The kernel reports a wake-up to the events of whatever
 * runs when it happens, which after a timer, a packet or a disk is any task at all. So they are
 * taken from every CPU, in rings of their own, and leave here only as marks that no file gets.
 */
#pragma once

#include "capture/ring.h"

/* All zeroes is closed. It must not move while it is open. */
struct wakeups {
	bool is_open;
	bool needs_global_ids; /* we are in a pid namespace, and tracepoints are not */

	/* Private. */
	struct evlist events;
	struct target all_cpus;
	struct counters counters;
	ring_list rings;
	u64 woken_id_offset, leaving_id_offset; /* in the raw data */
};

/* The times are on @clock. Close it even if this fails. */
struct error *wakeups__open(struct wakeups *wakeups, int clock) __must_check;
struct error *wakeups__start(struct wakeups *wakeups) __must_check;
/* Appends marks. Returns false if wake-ups may have been lost. */
bool wakeups__drain(struct wakeups *wakeups, struct strbuf *marks);
void wakeups__close(struct wakeups *wakeups);
