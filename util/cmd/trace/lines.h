/* The trace's lines, laid out as upstream's. A tracee's signature must be loaded. */
#pragma once

#include "base/output.h"
#include "cmd/trace/call-events.h"
#include "cmd/trace/trace-options.h"
#include "cmd/trace/tracees.h"

struct lines {
	const struct trace_options *options;
	const struct call_events *events;
	const struct tracees *tracees;
	struct output *output;
	u64 origin; /* the time that is shown as 0 */
	bool show_threads;
	u64 count;
	bool has_dropped_line; /* since they are full */
};

/* "read(fd: 3) ...", for a call whose end comes on a later line, or is not seen. */
void lines__add_unfinished(struct lines *lines, const struct tracee *tracee);
/* The tracee's call, whole or as the continuation of what was announced. */
void lines__add_return(struct lines *lines, const struct tracee *tracee, u64 end, s64 result);
/* Likewise with "= ?", for one that its thread ended in. */
void lines__add_no_return(struct lines *lines, const struct tracee *tracee);
/* A return whose entry is not known. */
void lines__add_lone_return(struct lines *lines, const struct tracee *tracee,
			    const struct syscall *syscall, s64 result);
/* @comm is the name of the thread that hit it. */
void lines__add_tracepoint(struct lines *lines, const struct session_event *event,
			   const struct call_hit *hit, const char *comm);
/* The sample's stack, if it has one, under the line just added. */
void lines__add_stack(struct lines *lines, const struct session_event *event, bool with_kernel);
void lines__add_loss(struct lines *lines, u64 events);

/* Whether --max-events has been reached, or the output has failed. */
static inline bool lines__are_full(const struct lines *lines)
{
	return lines->output->error_code ||
	       (lines->options->most_lines && lines->count >= lines->options->most_lines);
}
