/* The way from a session's samples to a view: decode, name the tasks, hold back, measure. */
#pragma once

#include "analysis/sched/history.h"
#include "model/session/session.h"

/* What a CPU runs, as of the latest event read. */
struct cpu_watch {
	s32 tid;
	bool is_known;
	bool has_switched;
	bool has_skipped; /* since its last switch */
};

/* Embedded in a view's own state, which sets the first four members and zeroes the rest. */
struct timeline {
	/* Called for each event in order. @handover holds something only for a switch. */
	void (*visit)(struct timeline *timeline, const struct sched_event *event,
		      const struct handover *handover);
	bool wants_stacks;
	bool names_next_as_kernel; /* a switch's subject gets its kernel_label */
	bool prints_as_it_goes;

	struct session *session;
	struct task_table tasks;
	struct sched_history history;
	struct intern_table stacks; /* arrays of the session's frames */
	u32 nr_cpus;
	u64 nr_skips; /* times that a CPU changed tasks without a switch or a reported loss */

	/* Private. */
	struct tool tool;
	struct sched_tracepoints tracepoints;
	struct backlog backlog;
	VEC(struct cpu_watch) watches; /* by CPU */
	u64 now;
	u64 nr_events, nr_damaged;
};

/*
 * Fails if the recording lacks the scheduler's events, or one of the sorted @cpus that the view is
 * to show. Free the timeline either way.
 */
struct error *timeline__open(struct timeline *timeline, struct session *session,
			     const int_vec *cpus) __must_check;
/* The one span that --time gives; all of time if @text is NULL. */
struct error *timeline__choose_window(const struct timeline *timeline, const char *text,
				      struct time_range *window) __must_check;
/* Visits every event, and then warns of what could not be measured. */
struct error *timeline__run(struct timeline *timeline) __must_check;
void timeline__free(struct timeline *timeline);

/* How much of the interval lies in the window. */
static inline u64 time_within(const struct time_range *window, u64 from, u64 to)
{
	return from == TIME_UNKNOWN ? 0 : elapsed(MAX(from, window->first), MIN(to, window->last));
}
