#include "model/session/trace-functions.h"

#include "format/data/tracepoint-text.h"

static char *find_kernel_function(void *machine, u64 *address, char **module)
{
	frame_id id = machine__frame(machine, NULL, PERF_RECORD_MISC_KERNEL, *address);
	const struct symbol *symbol = machine__symbol(machine, id);

	if (!symbol)
		return NULL;
	*module = NULL;
	*address -= frame__address(machine__frame_at(machine, id)) - symbol->start;
	return (char *)symbol->name;
}

void session__name_trace_functions(struct session *session, const struct evsel *evsel)
{
	tracepoint__name_functions(evsel, find_kernel_function, &session->machine);
}
