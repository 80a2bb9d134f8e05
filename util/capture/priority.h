/* A thread that drains rings must get a CPU within milliseconds, however busy the machine is. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

/* The kernel's struct sched_attr, which C libraries declared late. */
struct schedule {
	u32 size, policy;
	u64 flags;
	s32 nice;
	u32 priority;
	u64 runtime, deadline, period;
};

/*
 * Does what is allowed for the calling thread, and for the threads that it starts. @realtime is the
 * priority that the user demands, or 0. What it was is left in @before.
 */
struct error *priority__raise(struct schedule *before, int realtime) __must_check;
/* Keeps a thread on these CPUs, with those that it starts. @tid is 0 for the caller. */
struct error *thread_keep_on_cpus(int tid, const int_vec *cpus) __must_check;
/* So that a command that this thread starts later has no advantage. All zeroes does nothing. */
void priority__restore(struct schedule *before);
/* For work that can wait, and would starve the program. It does nothing on the main thread. */
void priority__give_up_in_helper(void);
