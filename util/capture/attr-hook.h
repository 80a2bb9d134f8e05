/* With PERF_TEST_ATTR=FOLDER, each event that is opened is written down there for tests/attr.py. */
#pragma once

#include "format/abi/attr.h"

/* The arguments of perf_event_open(). */
struct open_call {
	const struct perf_event_attr *attr;
	int pid, cpu, group_fd;
	unsigned long flags;
};

/* Ends the process with status 128 if the note cannot be written, as the suite's runners expect. */
void attr_hook__note(const struct open_call *call, int fd);
