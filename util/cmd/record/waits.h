/*
 * Pairs each thread's switch out with its switch in, and writes the time between them as a sample
 * of offcpu-time. One thread at a time may use it. Documentation/off-cpu.md gives the rules.
 */
#pragma once

#include "cmd/record/wait-causes.h"
#include "cmd/record/wait-writer.h"
#include "format/data/order.h"

struct wait_sources {
	const struct evlist *events; /* as they were opened */
	/* Its samples and switch records. A sample from user mode is of a thread found asleep. */
	const struct evsel *switches;
	const struct evsel *waker_event; /* or NULL */
	u64 threshold_ns;		 /* shorter waits are summed */
	bool sees_wakeups;
	bool needs_global_ids; /* to tell whose a wake-up is */
	bool sees_threads_after_exit;
};

struct waits;

struct waits *waits__new(const struct wait_sources *sources);
/*
 * Waits are appended to @out. @layout is that of offcpu-time's samples in the file. Without
 * @unwinder, which has seen each record before we do, they get no causes.
 */
void waits__begin_file(struct waits *waits, const struct sample_layout *layout,
		       struct record_unwinder *unwinder, struct strbuf *out);
/*
 * Takes every record in time order, unwound and as it came. True for a source or a mark, which no
 * file gets.
 */
bool waits__take(struct waits *waits, const struct record_header *record,
		 const struct queued_record *original);
/* Returns false if a round marker must not be written yet. */
bool waits__end_round(struct waits *waits);
/* Writes the waits that are held for a count from /proc. */
void waits__end_file(struct waits *waits);
const struct wait_totals *waits__totals(const struct waits *waits);
void waits__free(struct waits *waits);
