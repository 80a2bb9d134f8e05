/* The tracepoints that a live trace opens, and their filters. */
#pragma once

#include "cmd/trace/call-events.h"
#include "cmd/trace/trace-options.h"

/*
 * Fills the evlist of the options, whose target must be resolved. The first event also reports
 * forks, exits and mappings. Finds tracefs for the table of system calls.
 */
struct error *live_events__add(struct call_events *events, struct trace_options *options)
	__must_check;
/* For "trace record": the events' names, with commas between them. */
struct error *live_events__list_for_recording(struct strbuf *names) __must_check;
