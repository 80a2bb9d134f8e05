#include "format/event/catalog.h"

#include <fnmatch.h>

#include "base/text.h"
#include "format/event/aim.h"
#include "format/event/names.h"
#include "format/event/tracefs.h"
#include "format/event/vendor-events.h"

static bool matches(const struct catalog *catalog, const char *text)
{
	return text && (!catalog->pattern || fnmatch(catalog->pattern, text, FNM_CASEFOLD) == 0);
}

static const char *keep(struct catalog *catalog, const char *text)
{
	return arena__strdup(&catalog->strings, text);
}

static const char *keep_with_pmu(struct catalog *catalog, const struct pmu *pmu, const char *name)
{
	autofree char *full_name = xasprintf("%s/%s/", pmu->name, name);

	return keep(catalog, full_name);
}

static bool wants_pmu(const struct catalog *catalog, const struct pmu *pmu)
{
	if (catalog->unit && !pmu_name_matches(catalog->unit, pmu->name))
		return false;
	return !catalog->core_pmu || !pmu->is_hybrid || str_equal(pmu->name, catalog->core_pmu);
}

/* Asks the kernel. @pmu is a hybrid CPU's kind of core, or NULL. */
static bool is_countable(const char *name, struct pmu *pmu)
{
	struct evsel evsel = { .attr = {
				       .exclude_kernel = 1, .exclude_hv = 1, .exclude_guest = 1 } };

	generic_event_parse(name, &evsel.attr);
	if (pmu)
		error__warn(evsel__aim_at(&evsel, pmu));
	return probe_event(&evsel.attr) == 0;
}

static void add_named(struct catalog *catalog, enum event_kind kind, u32 type)
{
	for (const struct named_event *event = named_events; event->name; event++) {
		struct catalog_entry entry = { kind, event->name, event->alias, NULL, NULL };

		if (event->type != type ||
		    !(matches(catalog, event->name) || matches(catalog, event->alias)))
			continue;
		if (event->alias && strlen(event->alias) > strlen(event->name)) {
			entry.name = event->alias;
			entry.alias = event->name;
		}
		/* Every kernel that we support has the software events. */
		if (type == PERF_TYPE_SOFTWARE || is_countable(event->name, NULL))
			vec_push(&catalog->entries, entry);
	}
}

static void add_cache_events(struct catalog *catalog)
{
	__cleanup(str_vec__free) str_vec names = { 0 };
	autovec pmu_list cores = { 0 };

	pmus__hybrid(&catalog->pmus, &cores);
	cache_event_names(&names);
	vec_for_each(name, &names) {
		if (!matches(catalog, *name))
			continue;
		if (!cores.len && is_countable(*name, NULL))
			vec_push(&catalog->entries,
				 { .kind = EVENT_CACHE, .name = keep(catalog, *name) });
		vec_for_each(pmu, &cores) {
			if (wants_pmu(catalog, *pmu) && is_countable(*name, *pmu))
				vec_push(&catalog->entries,
					 { .kind = EVENT_CACHE,
					   .name = keep_with_pmu(catalog, *pmu, *name),
					   .pmu = *pmu });
		}
	}
}

static void add_pmu_event(struct catalog *catalog, const struct pmu *pmu,
			  const struct pmu_event *event)
{
	struct catalog_entry entry = { EVENT_PMU, event->name, NULL, pmu, event };

	if (!event->topic)
		*(pmu->is_core ? &entry.alias : &entry.name) =
			keep_with_pmu(catalog, pmu, event->name);
	if ((!event->deprecated || catalog->with_deprecated) &&
	    (matches(catalog, entry.name) || matches(catalog, entry.alias) ||
	     matches(catalog, event->topic)))
		vec_push(&catalog->entries, entry);
}

static struct error *add_pmu_events(struct catalog *catalog)
{
	vec_for_each(pmu, pmus__all(&catalog->pmus)) {
		if (!wants_pmu(catalog, *pmu))
			continue;
		TRY(pmu__load_events(*pmu));
		if ((*pmu)->is_core)
			vendor_events_describe(*pmu);
		vec_for_each(event, &(*pmu)->events)
			add_pmu_event(catalog, *pmu, event);
	}
	return NULL;
}

static struct error *add_tracepoints(struct catalog *catalog)
{
	__cleanup(str_vec__free) str_vec names = { 0 };

	TRY(tracefs_list_names(catalog->pattern ? catalog->pattern : "*", &names));
	vec_for_each(name, &names)
		vec_push(&catalog->entries,
			 { .kind = EVENT_TRACEPOINT, .name = keep(catalog, *name) });
	return NULL;
}

static void add_fixed(struct catalog *catalog, enum event_kind kind, const char *name)
{
	if (kind == EVENT_TOOL || kind == EVENT_FACT ? matches(catalog, name) : !catalog->pattern)
		vec_push(&catalog->entries, { .kind = kind, .name = name });
}

/* The kernel's names come first, the cores' before others; then the vendor's, by topic. */
static int compare_entries(const void *a, const void *b)
{
	const struct catalog_entry *left = a, *right = b;
	int order = 0;

	if (left->event)
		order = strcmp(left->event->topic ?: "", right->event->topic ?: "") ?:
				COMPARE(right->pmu->is_core, left->pmu->is_core);
	if (!order)
		order = strcmp(left->name, right->name);
	return order || !left->pmu ? order : strcmp(left->pmu->name, right->pmu->name);
}

bool catalog__covers_cores(struct catalog *catalog)
{
	if (!catalog->unit)
		return true;
	vec_for_each(pmu, pmus__all(&catalog->pmus)) {
		if ((*pmu)->is_core && wants_pmu(catalog, *pmu))
			return true;
	}
	return false;
}

static bool wants_kind(struct catalog *catalog, enum event_kind kind)
{
	static const char *const units[NR_EVENT_KINDS] = {
		[EVENT_SOFTWARE] = "software",
		[EVENT_TOOL] = "tool",
		[EVENT_FACT] = "tool",
		[EVENT_BREAKPOINT] = "breakpoint",
		[EVENT_TRACEPOINT] = "tracepoint",
	};

	if (!catalog->unit || kind == EVENT_PMU)
		return true;
	return units[kind] ? pmu_name_matches(catalog->unit, units[kind]) :
			     catalog__covers_cores(catalog);
}

struct error *catalog__add(struct catalog *catalog, enum event_kind kind, const char *pattern)
{
	size_t first = catalog->entries.len;

	if (!wants_kind(catalog, kind))
		return NULL;
	catalog->pattern = pattern;
	switch (kind) {
	case EVENT_HARDWARE:
		add_named(catalog, kind, PERF_TYPE_HARDWARE);
		break;
	case EVENT_SOFTWARE:
		add_named(catalog, kind, PERF_TYPE_SOFTWARE);
		break;
	case EVENT_TOOL:
	case EVENT_FACT:
		for (enum tool_event tool = TOOL_NONE + 1; tool < NR_TOOL_EVENTS; tool++) {
			if (tool_event__is_fact(tool) == (kind == EVENT_FACT))
				add_fixed(catalog, kind, tool_event_names[tool]);
		}
		return NULL;
	case EVENT_CACHE:
		add_cache_events(catalog);
		break;
	case EVENT_PMU:
		TRY(add_pmu_events(catalog));
		break;
	case EVENT_RAW:
		add_fixed(catalog, kind, "rNNN");
		add_fixed(catalog, kind, "cpu/t1=v1[,t2=v2,t3 ...]/modifier");
		return NULL;
	case EVENT_BREAKPOINT:
		add_fixed(catalog, kind, "mem:<addr>[/len][:access]");
		return NULL;
	case EVENT_SDT:
		return NULL;
	default:
		TRY(add_tracepoints(catalog));
	}
	if (catalog->entries.len > first)
		qsort(catalog->entries.items + first, catalog->entries.len - first,
		      sizeof(struct catalog_entry), compare_entries);
	return NULL;
}

void catalog__free(struct catalog *catalog)
{
	vec_free(&catalog->entries);
	pmus__free(&catalog->pmus);
	arena__free(&catalog->strings);
}
