/* perf sched timehist: a line for each time that a task left a CPU. */
#pragma once

#include "base/output.h"
#include "model/session/session.h"

/* A stack starts with up to this many of the scheduler's own frames, which are not shown. */
#define SCHEDULER_FRAMES 2

/* The session's options choose the processes and threads, and the depth of stacks. */
struct timehist_options {
	bool only_summary, with_summary;
	bool wakeups, migrations, next, state, cpu_visual, stacks;
	/* Not the session's, which would hide the events that earlier times are measured from. */
	int_vec cpus;
	const char *time;
};

struct error *timehist__print(struct session *session, const struct timehist_options *options,
			      struct output *out) __must_check;
