/* perf script: a recording's samples in time order, as text or JSON. */
#pragma once

#include "output/text/script-printer.h"

/* Runs an open session. It does not flush @out. */
struct error *script__run(struct session *session, const struct script_options *options,
			  struct output *out) __must_check;
/* Prints a record that is no sample, if the options show it. */
void script__print_record(struct script_printer *printer, const struct session_event *event);

static inline bool script__wants(const struct sample_filter *filter,
				 const struct session_event *event)
{
	const struct thread_snapshot *thread = event->thread;

	if (!filter__takes_task(filter, thread->pid, thread->tid) ||
	    (filter->comms.len && !filter__takes_comm(filter, thread->name)))
		return false;
	return (!filter->dsos.len && !filter__looks_at_symbols(filter)) ||
	       filter__takes_frame(filter, session_event__frame(event, session_event__leaf(event)));
}
