/*
 * Follows each task from waking to running to leaving. An interval is measured only if both of its
 * ends were seen and nothing was lost between them; otherwise its start is TIME_UNKNOWN.
 */
#pragma once

#include "analysis/sched/backlog.h"

#define TIME_UNKNOWN 0

/* One stay of a task on a CPU, and the absence before it. */
struct stay {
	u64 left_at; /* the end of its previous stay */
	u64 ready_at;
	u64 arrived_at;
	char left_as;	/* its state at @left_at */
	bool was_woken; /* at @ready_at; otherwise it had been ready ever since it left */
};

struct task_history {
	struct stay stay; /* the present one, or the coming one as far as it is known */
	bool is_running;
	u16 cpu; /* while it runs */
};

struct cpu_history {
	bool has_switched;
	task_id running;
	u64 switched_at;
	u64 lost_until;
};

/* All zeroes is the start. */
struct sched_history {
	VEC(struct task_history) tasks; /* by task_id */
	VEC(struct cpu_history) cpus;
	u64 lost_until; /* on any CPU */
	u64 nr_cut;	/* intervals that a loss kept from being measured */
};

/* What a switch ends and begins. */
struct handover {
	struct stay ended, begun;
};

/* Takes each event in order. It fills in @handover for a switch. */
void sched_history__advance(struct sched_history *history, const struct task_table *tasks,
			    const struct sched_event *event, struct handover *handover);
/* When the task that the CPU is running now arrived, if that can be trusted. */
u64 sched_history__running_since(const struct sched_history *history, u32 cpu);
void sched_history__free(struct sched_history *history);

static inline u64 elapsed(u64 from, u64 to)
{
	return from != TIME_UNKNOWN && from < to ? to - from : 0;
}
