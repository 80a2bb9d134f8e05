/*
 * Pairs each thread's switch out with its switch in, and writes the time between them as a sample
 * of offcpu-time. One thread at a time may use it. Documentation/off-cpu.md gives the rules.
 */
#pragma once

#include "event/evlist.h"

/* What the recorder tells the pairing, in the stream of records so that it keeps its place. */
enum wait_mark {
	WAIT_MARK_TICK,	  /* the time now: long waits are written up to here */
	WAIT_MARK_RESUME, /* time counts from here on; it does not at first */
	WAIT_MARK_PAUSE,
	WAIT_MARK_GAP_START, /* records may be missing from here on; gaps may overlap */
	WAIT_MARK_GAP_END,
	WAIT_MARK_FLUSH, /* the file ends, so all that is pending is written */
};

void wait_mark__add(struct strbuf *records, enum wait_mark mark, u64 time);

struct wait_sources {
	const struct evlist *events; /* as they were opened */
	/* Its samples and switch records. A sample from user mode is of a thread found asleep. */
	const struct evsel *switches;
	const struct evsel *wakeups; /* or NULL */
	u32 woken_tid_offset;	     /* in their raw data */
	bool sees_threads_after_exit;
};

struct wait_totals {
	u64 blocked_ns, runnable_ns;
	u64 spoiled; /* waits that were cut short or left out because of gaps */
	u64 unseen_wakeups;
};

struct waits;

struct waits *waits__new(const struct wait_sources *sources);
/*
 * Returns the batch with waits in place of their sources and the marks, in a buffer that lasts
 * until the next call. @layout is that of offcpu-time's samples, both as they come and as they go.
 */
struct strbuf *waits__rewrite(struct waits *waits, const struct sample_layout *layout,
			      const struct strbuf *batch);
const struct wait_totals *waits__totals(const struct waits *waits);
void waits__free(struct waits *waits);
