/* What a target may run, for what must be decided before its events are opened. */
#pragma once

#include "format/event/target.h"

enum likelihood {
	UNLIKELY,
	POSSIBLE, /* as under a script or make, whose programs cannot be seen */
	EVIDENT,
};

struct program_test {
	bool (*is_program)(const char *path);
	bool (*is_process)(int pid);
};

/* @command is that of a workload. */
enum likelihood target__runs(const struct target *target, char *const *command,
			     struct program_test test);
