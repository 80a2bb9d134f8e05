/*
 * Holds events back until it is known that none were lost before them. The kernel reports a loss
 * when it ends, and by then other CPUs' events from during the loss have been read. So an event
 * leaves only when every CPU has had a later one.
 */
#pragma once

#include "analysis/sched/tasks.h"
#include "model/machine/machine.h"

struct sched_event {
	u64 time;
	u64 lost_until; /* its CPU's events are missing from it until this time; or 0 */
	union {
		u64 runtime;
		u64 nr_lost;
		struct {
			u16 from_cpu, to_cpu;
		};
		stack_id stack; /* of a switch; or NO_ID */
	};
	task_id current; /* what ran on the CPU: of a switch, the outgoing task */
	task_id subject; /* switched in, woken, moved or charged */
	label_id current_label, subject_label;
	u16 cpu;
	u8 kind; /* an enum sched_kind */
	char state;
};

/* All zeroes is empty. */
struct backlog {
	VEC(struct sched_event) events;
	size_t taken;
	u64 dropped;	/* the number of the first of the events */
	u64_vec latest; /* by CPU: its latest event's number plus one, or 0 */
};

void backlog__add(struct backlog *backlog, const struct sched_event *event);
/* The CPU's events since its latest are missing until this time. A negative @cpu is every one. */
void backlog__mark_loss(struct backlog *backlog, s32 cpu, u64 until);
/* Hands over the oldest events that can leave, or @all. They last until the next call. */
const struct sched_event *backlog__take(struct backlog *backlog, bool all, size_t *count);
void backlog__free(struct backlog *backlog);

static inline bool backlog__knows_cpu(const struct backlog *backlog, u32 cpu)
{
	return cpu < backlog->latest.len && backlog->latest.items[cpu];
}
