#include "format/event/evsel.h"

#include <errno.h>
#include <sys/syscall.h>

#include "base/text.h"

void evsel__free(struct evsel *evsel)
{
	free(evsel->name);
	free(evsel->group_name);
	free(evsel->tracepoint);
	free(evsel->filter);
	free(evsel->cgroup);
	free(evsel->merged_name);
	free(evsel->pmu_name);
	free(evsel->added_kinds);
	free(evsel->title);
	free(evsel->unit);
	free(evsel->terms.call_graph);
	free(evsel->terms.branch_type);
	vec_free(&evsel->cpus);
	vec_free(&evsel->ids);
	free(evsel);
}

const char *evsel__name(struct evsel *evsel)
{
	if (!evsel->name)
		evsel->name = event_name_from_attr(&evsel->attr);
	return evsel->name;
}

void evsel__set_name(struct evsel *evsel, const char *name)
{
	char *printable = text_printable(name);

	free(evsel->name);
	evsel->name = printable;
	evsel->is_off_cpu = str_equal(evsel->name, OFF_CPU_EVENT);
	evsel->heap_event = heap_event__named(evsel->name);
}

int probe_event(const struct perf_event_attr *attr)
{
	struct perf_event_attr probe = *attr;
	autoclose int fd = -1;

	probe.size = ATTR_SIZE;
	probe.disabled = 1;
	fd = (int)syscall(SYS_perf_event_open, &probe, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? errno : 0;
}
