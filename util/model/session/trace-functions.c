#include "model/session/trace-functions.h"

#include "format/data/tracepoint-text.h"

static char *find_kernel_function(void *session, u64 *address, char **module)
{
	const struct thread_snapshot kernel = { .host = ((struct session *)session)->machine.host };
	struct resolver *resolver = session__resolver(session);
	struct frame frame = resolver__locate(resolver, &kernel, PERF_RECORD_MISC_KERNEL, *address);
	const struct symbol *symbol = frame__find_symbol(&frame);

	if (!symbol)
		return NULL;
	*module = NULL;
	*address -= frame__address(&frame) - symbol->start;
	return (char *)symbol->name;
}

void session__name_trace_functions(struct session *session, const struct evsel *evsel)
{
	tracepoint__name_functions(evsel, find_kernel_function, session);
}
