/*
 * record --off-cpu, on the thread that drains the rings: it marks the passing of time, pauses and
 * possible losses for record/waits.h. Without the option, each function only does the plain thing.
 */
#pragma once

#include "capture/ring.h"
#include "cmd/record/long-waits.h"
#include "cmd/record/record-options.h"
#include "cmd/record/waits.h"
#include "cmd/record/wakeups.h"

struct off_cpu {
	const struct record_options *options;
	struct waits *waits; /* NULL without the option */

	/* Private. */
	const int_vec *offspring;
	struct python_capture *python;
	const struct counters *counters;
	struct wakeups wakeups;
	struct long_waits long_waits;
	u64 last_tick, last_search, next_poll;
	bool polls;	  /* /proc, since wake-ups may go unseen */
	bool owes_search; /* for threads that sleep unseen */
};

/*
 * Once the events are open. Warns of what will not be seen. The caller keeps @offspring, the
 * processes that the targets have started, up to date.
 */
void off_cpu__init(struct off_cpu *off_cpu, const struct record_options *options,
		   const int_vec *offspring, struct python_capture *python, size_t ring_size);
/* Starts following the targets, or the command that is about to be executed. */
struct error *off_cpu__start(struct off_cpu *off_cpu, const struct counters *counters,
			     struct strbuf *batch) __must_check;
void off_cpu__mark(struct off_cpu *off_cpu, enum wait_mark mark, struct strbuf *batch);
/* Before the command is reaped, which takes its last counts out of /proc. */
void off_cpu__poll(struct off_cpu *off_cpu, struct strbuf *batch);
/* Takes the records that begin at @start soon after they come, to read stacks while threads wait.
 */
void off_cpu__follow(struct off_cpu *off_cpu, struct strbuf *batch, size_t start);
void off_cpu__mark_gap(struct off_cpu *off_cpu, const struct loss *gap, struct strbuf *batch);
/* After the rings are drained. */
void off_cpu__end_round(struct off_cpu *off_cpu, struct strbuf *batch);
/* Once all is written. */
void off_cpu__warn_of_doubts(const struct off_cpu *off_cpu);
void off_cpu__free(struct off_cpu *off_cpu);
