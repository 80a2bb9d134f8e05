#include "format/event/memory-events.h"

#include "format/event/pmu.h"

struct error *memory_events__find(memory_events *events, const struct memory_request *request)
{
	__cleanup(pmus__free) struct pmus pmus = { 0 };
	const char *why_none =
		"the kernel shows no hardware counters (PMU), as in most virtual machines";
	autovec core_pmus cores = { 0 };

	vec_for_each(pmu, pmus__all(&pmus)) {
		if ((*pmu)->is_core) {
			vec_push(&cores, { .name = (*pmu)->name, .path = (*pmu)->path });
			why_none = "no events for that are known for its counters";
		}
	}
	if (arch_quirks.add_memory_events)
		TRY(arch_quirks.add_memory_events(events, &cores, request, &why_none));
	if (events->len)
		return NULL;
	return error__remedy(
		error__new("this CPU cannot sample memory accesses: %s", why_none),
		"'perf record -d -e page-faults' shows the data that causes faults on any machine");
}

void memory_events__free(memory_events *events)
{
	vec_for_each(event, events)
		free(event->text);
	vec_free(events);
}
