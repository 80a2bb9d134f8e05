/* One run of "perf record": opens the events, starts the workload, and drains the rings. */
#pragma once

#include <sys/resource.h>

#include "cmd/record/record-options.h"

struct record_result {
	int exit_status; /* the workload's, or 0 */
	int stop_signal; /* the signal that ended the recording, or 0 */
	/* Of a workload that ended by itself. */
	int wait_status;
	struct rusage usage;
	u64 wall_ns;
	u64 samples, lost_samples;
};

/* Says on stderr what was recorded and lost. After a failure the file holds what came before. */
struct error *recorder__run(struct record_options *options, struct record_result *result)
	__must_check;
