/* "perf trace -i": the trace of a recording. */
#pragma once

#include "cmd/trace/trace-options.h"

struct error *trace_replay__run(const struct trace_options *options) __must_check;
