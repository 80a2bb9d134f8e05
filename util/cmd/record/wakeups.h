/*
 * When threads are woken, and by whom. The kernel reports a wake-up to the events of whatever runs
 * when it happens, which after a timer, a packet or a disk is any task at all. So they are taken
 * from every CPU, in rings of their own, and leave here only as marks that no file gets. The stacks
 * of wakers come from an event on the targets alone.
 */
#pragma once

#include "capture/ring.h"
#include "cmd/record/wait-marks.h"

struct wakeup_source {
	struct evlist events;
	struct counters counters;
	ring_list rings;
};

struct wakeup_meaning {
	enum wait_mark mark;
	u64 id_offset; /* in the raw data */
};

/* All zeroes is closed. It must not move while it is open. */
struct wakeups {
	bool is_open;
	bool needs_global_ids;		 /* we are in a pid namespace, and tracepoints are not */
	const struct evsel *waker_event; /* whose samples have the stacks; or NULL */
	struct wakeup_source in_targets; /* has that event alone */

	/* Private. */
	struct target all_cpus;
	struct wakeup_source everywhere;
	VEC(struct wakeup_meaning) meanings; /* of each event that is everywhere */
	struct strbuf drained;
};

/* It follows @switches and their target. Close it even if this fails. */
struct error *wakeups__open(struct wakeups *wakeups, const struct evsel *switches,
			    const struct target *target, size_t ring_size, bool with_wakers)
	__must_check;
struct error *wakeups__start(struct wakeups *wakeups) __must_check;
/* Appends marks. Returns false if wake-ups may have been lost. */
bool wakeups__drain(struct wakeups *wakeups, struct strbuf *marks);
void wakeups__close(struct wakeups *wakeups);
