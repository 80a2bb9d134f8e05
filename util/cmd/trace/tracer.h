/* One run of "perf trace". */
#pragma once

#include "cmd/trace/trace-options.h"

struct trace_result {
	int exit_status; /* the command's, if it ended by itself */
	int stop_signal; /* that ended the trace, or 0 */
};

/* Call it before starting any thread. */
struct error *tracer__run(struct trace_options *options, struct trace_result *result) __must_check;
