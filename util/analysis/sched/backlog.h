/*
 * Holds events back until it is known that none were lost before them. The kernel reports a loss
 * when it ends, and by then other CPUs' events from during the loss have been read. So an event
 * leaves only when every CPU has had a later one. A CPU may be silent for hours, so when many
 * events wait, they wait in a temporary file.
 */
#pragma once

#include "analysis/sched/tasks.h"

struct sched_event {
	u64 time;
	u64 lost_until; /* its CPU's events are missing from it until this time; or 0 */
	union {
		u64 runtime;
		u64 nr_lost;
		struct {
			u16 from_cpu, to_cpu;
		};
		u32 stack; /* of a switch, in the timeline's table; or NO_ID */
	};
	task_id current; /* what ran on the CPU: of a switch, the outgoing task */
	task_id subject; /* switched in, woken, moved or charged */
	label_id current_label, subject_label;
	u16 cpu;
	u8 kind; /* an enum sched_kind */
	char state;
};

/* Events are numbered from 0 as they are added. All zeroes is empty. */
struct backlog {
	VEC(struct sched_event) events;
	u64 first_in_memory; /* earlier ones have been taken, or are in the file */
	u64 next_to_take;
	u64_vec latest; /* by CPU: its latest event's number plus one, or 0 */

	int fd; /* of the file, in which an event's number gives its offset */
	bool has_file;
	VEC(struct sched_event) read_back;
	bool stays_in_memory; /* the file could not be written */
	int error_code;	      /* what is in the file can no longer be trusted */
};

void backlog__add(struct backlog *backlog, const struct sched_event *event);
/* The CPU's events since its latest are missing until this time. A negative @cpu is every one. */
void backlog__mark_loss(struct backlog *backlog, s32 cpu, u64 until);
/*
 * Hands over some of the oldest events that can leave, or of @all. They last until the next call.
 * Returns NULL if there are none, and after an error.
 */
const struct sched_event *backlog__take(struct backlog *backlog, bool all, size_t *count);
void backlog__free(struct backlog *backlog);

static inline bool backlog__knows_cpu(const struct backlog *backlog, u32 cpu)
{
	return cpu < backlog->latest.len && backlog->latest.items[cpu];
}
