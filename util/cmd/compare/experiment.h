/* "perf compare": runs two commands in turn until there is enough to judge them by, and judges. */
#pragma once

#include "analysis/regress/check.h"
#include "cmd/compare/trial.h"

struct experiment_plan {
	const char *commands[NR_SIDES];
	const char *prepare[NR_SIDES]; /* or NULL */
	struct sampling sampling;
	u32 warm_ups;
	u32 runs; /* 0 to run until the answer is clear or the time is spent */
	u64 most_ns;
	const char *folder; /* where to keep the runs, or NULL */
	struct check_options check;
	struct session_options session;
	/* Optional: called once there is a verdict, while the runs are still there. */
	struct error *(*after_verdict)(void *context, char *const folders[NR_SIDES]);
	void *context;
};

/* Prints the verdict, or reports an error. @stop_signal is the signal that cut it short, or 0. */
enum outcome experiment__run(const struct experiment_plan *plan, int *stop_signal);
