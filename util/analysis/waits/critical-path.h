/*
 * What would have to be faster for the run to end sooner. From the last thing that ran, the path
 * goes back in time, and crosses to the waker wherever its thread was blocked.
 */
#pragma once

#include "analysis/waits/history.h"

/* Either a function that ran, or a wait that no recorded thread ended. */
struct path_part {
	u32 function; /* a text, or NO_ID */
	u32 reason;   /* or NO_ID; with neither, it ran and no sample fell there */
	u64 time;
};

struct path_process {
	const char *title;
	s32 pid; /* of the first that had the title */
	u32 nr_processes;
	u64 time;
	VEC(struct path_part) parts; /* longest first */
};

struct critical_path {
	u64 time;
	VEC(struct path_process) processes; /* longest first */
};

void critical_path__find(struct critical_path *path, const struct wait_history *history);
void critical_path__free(struct critical_path *path);
