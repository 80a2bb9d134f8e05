/* Finds the system calls and tracepoints among the events of a recording. */
#pragma once

#include "cmd/trace/call-events.h"
#include "cmd/trace/trace-options.h"
#include "model/session/session.h"

/* Fails if the recording lacks what the options ask for. */
struct error *recorded_events__find(struct call_events *events, const struct session *session,
				    const struct trace_options *options) __must_check;
