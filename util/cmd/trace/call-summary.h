/* Counts and times for each thread and system call, as -s prints them. All zeroes is empty. */
#pragma once

#include "base/output.h"
#include "base/statistics/running.h"
#include "cmd/trace/tracees.h"

#define NO_DURATION UINT64_MAX

struct errno_count {
	int code;
	u64 count;
};

struct call_statistics {
	const struct syscall *syscall;
	u64 calls, failures;
	u64 total, shortest, longest; /* of the calls that have a duration */
	struct running_mean durations;
	VEC(struct errno_count) errnos;
};

struct thread_summary {
	s32 tid;
	char *comm;
	u64 events; /* entries and exits */
	VEC(struct call_statistics) calls;
};

struct call_summary {
	bool is_total; /* all threads count as one; set it before anything is counted */
	VEC(struct thread_summary) threads;
	struct hashmap
		call_by_ids; /* (system call, thread) to the index among the thread's calls */
};

void call_summary__count_event(struct call_summary *summary, struct tracee *tracee);
/* For a call that has returned. */
void call_summary__count_call(struct call_summary *summary, struct tracee *tracee,
			      const struct syscall *syscall, u64 duration, s64 result);
/* Takes the tracee's present name. */
void call_summary__rename(struct call_summary *summary, const struct tracee *tracee);
/* Nothing can be counted afterwards. @most_rows is for each thread, and 0 for no limit. */
void call_summary__print(struct call_summary *summary, bool with_errnos, u32 most_rows,
			 struct output *output);
void call_summary__free(struct call_summary *summary);
