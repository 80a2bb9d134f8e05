#include "format/event/vendor-events.h"

#include "arch/event-tables.h"
#include "base/text.h"

/* "48 1 2000003 cmask=0x1" gives "event=0x48,cmask=0x1,period=2000003,umask=0x1". */
static void add_terms(char *columns, struct strbuf *terms)
{
	const char *event = strsep(&columns, " ");
	const char *umask = strsep(&columns, " ");
	const char *period = strsep(&columns, " ");

	strbuf__addf(terms, "event=0x%s", event);
	if (columns)
		strbuf__addf(terms, ",%s", columns);
	if (!str_equal(period, "0"))
		strbuf__addf(terms, ",period=%s", period);
	if (!str_equal(umask, "0"))
		strbuf__addf(terms, ",umask=0x%s", umask);
}

static void load_table(struct pmu *pmu, const char *table)
{
	char *rest = arena__strdup(&pmu->strings, table), *line;
	const char *topic = NULL;
	STRBUF(terms);

	while ((line = text_next_line(&rest))) {
		struct pmu_event event = { .topic = topic, .deprecated = *line == '-' };

		if (*line == '[') {
			topic = strsep(&line, "]") + 1;
		} else if (*line) {
			event.name = strsep(&line, " ") + event.deprecated;
			strbuf__clear(&terms);
			add_terms(line, &terms);
			event.terms = arena__strdup(&pmu->strings, terms.data);
			pmu__add_event(pmu, &event);
		}
	}
}

static struct error *load_vendor_events(struct pmu *pmu)
{
	const char *folder = env_value("PERF_EVENTS_PATH");
	autofree char *cpuid = arch_event_cpuid();
	const char *table = cpuid ? arch_event_table(cpuid, pmu->name) : NULL;

	if (folder)
		TRY(error__context(vendor_files_load(pmu, folder, cpuid), "PERF_EVENTS_PATH"));
	if (table)
		load_table(pmu, table);
	return NULL;
}

struct error *pmu__load_events(struct pmu *pmu)
{
	if (pmu->events_loaded)
		return NULL;
	pmu->events_loaded = true;
	TRY(pmu__load_kernel_events(pmu));
	return pmu->is_core ? load_vendor_events(pmu) : NULL;
}

void vendor_events_describe(struct pmu *pmu)
{
	char *rest = arena__strdup(&pmu->strings, arch_event_descriptions()), *line;
	const char *topic = NULL;

	while ((line = text_next_line(&rest))) {
		struct pmu_event *event;

		if (*line == '[') {
			topic = strsep(&line, "]") + 1;
			continue;
		}
		event = pmu__find_event(pmu, strsep(&line, " "));
		if (event && !event->topic)
			event->topic = topic;
		if (event && event->topic && !event->description)
			event->description = line;
	}
}

static bool lacks_table(struct pmus *pmus)
{
	autofree char *cpuid = arch_event_cpuid();

	vec_for_each(pmu, pmus__all(pmus)) {
		if ((*pmu)->is_core && !(cpuid && arch_event_table(cpuid, (*pmu)->name)))
			return true;
	}
	return false;
}

struct error *vendor_events_advise(struct pmus *pmus, struct error *unknown)
{
	autofree char *remedy = NULL;

	if (env_value("PERF_EVENTS_PATH") || !lacks_table(pmus))
		return unknown;
	remedy = steal(unknown->remedy);
	return error__remedy(unknown,
			     "%s (this CPU's own events are not built in: to name them with -e, "
			     "set PERF_EVENTS_PATH to a folder of its vendor's JSON files)",
			     remedy);
}
