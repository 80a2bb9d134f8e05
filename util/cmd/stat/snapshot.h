/* Every counter's reading at one moment. All zeroes is the moment when counting began. */
#pragma once

#include <sys/resource.h>

#include "base/statistics/counts.h"
#include "capture/counters.h"

struct run_times {
	u64 elapsed_ns;
	u64 user_ns, system_ns;
	bool has_usage; /* user and system time are known only of a command that has ended */
};

static inline struct run_times run_times__since(struct run_times now, u64 before_ns)
{
	now.elapsed_ns -= before_ns;
	/* The usage is that of the whole run, so it does not belong to its last interval. */
	now.has_usage &= !before_ns;
	return now;
}

struct snapshot {
	VEC(struct timed_count) readings; /* in the order of counters->fds */
	struct run_times times;
};

/* Fills in the readings; the times are the caller's. */
struct error *snapshot__read(struct snapshot *snapshot, const struct counters *counters)
	__must_check;
/* For a command that was counted from start to end: its usage has the switches that we may not see.
 */
void snapshot__supply_switches(struct snapshot *snapshot, const struct counters *counters,
			       const struct rusage *usage);
