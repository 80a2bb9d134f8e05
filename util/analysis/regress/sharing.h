/*
 * How long a command would have taken with its CPUs to itself, from the switches of its threads.
 * Time in which none of them wanted a CPU counts in full. The rest counts by the work done in it.
 */
#pragma once

#include "base/hashmap.h"
#include "base/vec.h"
#include "format/abi/record.h"

enum task_state {
	TASK_ASLEEP, /* or gone */
	TASK_WAITING_FOR_CPU,
	TASK_ON_CPU,
	NR_TASK_STATES
};

/* All zeroes is the time before the first thread. */
struct sharing {
	struct hashmap state_by_tid;
	u32 counts[NR_TASK_STATES];
	u32 most_on_cpu;
	u64 now, asleep_ns;
	s32 parent, process; /* of the last thread to run, if it ended; else 0 */
	VEC(double) work_ns; /* by how many threads wanted a CPU meanwhile */
};

void sharing__set(struct sharing *sharing, u64 time, s32 pid, s32 tid, enum task_state state);
void sharing__exit(struct sharing *sharing, u64 time, const struct task_record *task);
u64 sharing__time_alone(const struct sharing *sharing);
/* Whether most of its work was done by threads that took turns on a single CPU. */
bool sharing__wants_more_cpus(const struct sharing *sharing);
void sharing__free(struct sharing *sharing);
