/* Records without end, into a folder of pieces. */
#pragma once

#include "cmd/agent/shelf.h"
#include "cmd/record/runtime-choice.h"
#include "output/push/push.h"

struct agent_options {
	const char *folder;
	u64 interval_ns;
	struct shelf_limits limits;
	/* One of these four. */
	int_vec pids;
	const char *cgroup;
	bool all_cpus;
	char *const *command;

	u64 frequency; /* 0 for the default */
	bool off_cpu;
	u64 off_cpu_threshold_ns;
	struct runtime_choice runtimes;
	struct push_options push;
};

/* Returns at a signal, or once the processes have ended. @exit_status is the command's, or 0. */
struct error *agent__run(const struct agent_options *options, int *exit_status) __must_check;
