#include "cmd/stat/figures.h"

#include <math.h>

#include "base/text.h"

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define CACHE_MISSES(cache)                                                                      \
	PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_MISS << 16, \
		PERF_COUNT_HW_CACHE_##cache

/* An event as a multiple, or a percentage, of another of its type. */
static const struct ratio {
	u32 type;
	u64 config, whole;
	const char *unit, *suffix;
	int decimals;
} ratios[] = {
	{ HARDWARE(INSTRUCTIONS), PERF_COUNT_HW_CPU_CYCLES, "insn per cycle", " ", 2 },
	{ HARDWARE(BRANCH_MISSES), PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "of all branches", "%", 2 },
	{ HARDWARE(CACHE_MISSES), PERF_COUNT_HW_CACHE_REFERENCES, "of all cache refs", " %", 3 },
	{ HARDWARE(STALLED_CYCLES_FRONTEND), PERF_COUNT_HW_CPU_CYCLES, "frontend cycles idle", "%",
	  2 },
	{ HARDWARE(STALLED_CYCLES_BACKEND), PERF_COUNT_HW_CPU_CYCLES, "backend cycles idle", "%",
	  2 },
	{ CACHE_MISSES(L1D), "of all L1-dcache accesses", "%", 2 },
	{ CACHE_MISSES(L1I), "of all L1-icache accesses", "%", 2 },
	{ CACHE_MISSES(LL), "of all LL-cache accesses", "%", 2 },
	{ CACHE_MISSES(DTLB), "of all dTLB cache accesses", "%", 2 },
	{ CACHE_MISSES(ITLB), "of all iTLB cache accesses", "%", 2 },
};

static bool same_cgroup(const struct evsel *a, const struct evsel *b)
{
	return str_equal(a->cgroup ? a->cgroup : "", b->cgroup ? b->cgroup : "");
}

static bool same_scope(const struct evsel *a, const struct evsel *b)
{
	const struct perf_event_attr *x = &a->attr, *y = &b->attr;

	return same_cgroup(a, b) && a->is_hybrid == b->is_hybrid &&
	       (!a->is_hybrid || str_equal(a->pmu_name, b->pmu_name)) &&
	       x->exclude_user == y->exclude_user && x->exclude_kernel == y->exclude_kernel &&
	       x->exclude_hv == y->exclude_hv && x->exclude_host == y->exclude_host &&
	       x->exclude_idle == y->exclude_idle;
}

/* In a recording, a tool event is known only by its name. */
static enum tool_event tool_of(const struct evsel *evsel)
{
	return evsel->tool ?: tool_event_parse(evsel->name ?: "");
}

static double count_of(const struct figure_source *source, const struct evsel *evsel)
{
	const struct scope_counts *scope = source->scope;
	const struct event_count *count;

	if (!evsel)
		return NAN;
	/* The times are the same everywhere, and are kept in the first scope. */
	count = &(tool_of(evsel) ? source->means->scopes.items : scope)->events[evsel->index];
	return event_count__is_known(count) ? count->count.mean : NAN;
}

/* The event that @evsel is compared with: from its own group if possible. Or NULL. */
static const struct evsel *find_partner(const struct figure_source *source,
					const struct evsel *evsel, u32 type, u64 config)
{
	const struct evsel *found = NULL;

	for (u32 index = source->first; index < source->end; index++) {
		const struct evsel *other = evlist__at(source->evlist, index);

		if (evsel__is_generic(other, type, config) && same_scope(evsel, other) &&
		    source->scope->events[other->index].supported &&
		    (!found || other->leader == evsel->leader))
			found = other;
	}
	return found;
}

static double clock_ns(const struct figure_source *source, const struct evsel *evsel)
{
	for (u32 index = source->first; index < source->end; index++) {
		const struct evsel *other = evlist__at(source->evlist, index);

		if (!evsel__is_clock(other) || !same_cgroup(evsel, other))
			continue;
		/* A kind of core has only its own part of the time. */
		return evsel->first_kind ? source->scope->events[evsel->index].enabled_ns.mean :
					   count_of(source, other);
	}
	return NAN;
}

static double divide(double part, double whole)
{
	return whole > 0 ? part / whole : NAN;
}

static struct figure rate_figure(double per_second)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	size_t unit = 0;

	for (; per_second > 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		per_second /= 1000;
	return (struct figure){ per_second, units[unit], 3, "", .is_rate = true };
}

static struct figure main_figure(const struct figure_source *source, const struct evsel *evsel)
{
	double count = count_of(source, evsel);

	for (const struct ratio *ratio = ratios; ratio < ratios + ARRAY_SIZE(ratios); ratio++) {
		double whole;

		if (!evsel__is_generic(evsel, ratio->type, ratio->config))
			continue;
		whole = count_of(source, find_partner(source, evsel, ratio->type, ratio->whole));
		return (struct figure){ divide(count, whole) *
						(strchr(ratio->suffix, '%') ? 100 : 1),
					ratio->unit, ratio->decimals, .suffix = ratio->suffix };
	}
	if (tool_event__is_fact(tool_of(evsel)))
		return rate_figure(NAN);
	if (evsel__is_clock(evsel))
		return (struct figure){ divide(count, source->means->elapsed_ns.mean),
					"CPUs utilized", 3, "", .is_rate = true };
	if (evsel__is_generic(evsel, HARDWARE(CPU_CYCLES)))
		return (struct figure){ divide(count, clock_ns(source, evsel)), "GHz", 3,
					.suffix = "" };
	return rate_figure(divide(count, clock_ns(source, evsel)) * NSEC_PER_SEC);
}

static void add_stalls(figure_list *figures, const struct figure_source *source,
		       const struct evsel *instructions)
{
	const struct evsel *frontend =
		find_partner(source, instructions, HARDWARE(STALLED_CYCLES_FRONTEND));
	const struct evsel *backend =
		find_partner(source, instructions, HARDWARE(STALLED_CYCLES_BACKEND));
	double stalled = fmax(count_of(source, frontend), count_of(source, backend));

	if (frontend || backend)
		vec_push(figures,
			 { stalled > 0 ? divide(stalled, count_of(source, instructions)) : NAN,
			   "stalled cycles per insn", 2, .suffix = " " });
}

static struct figure metric_figure(const struct figure_source *source,
				   const struct bound_metric *bound)
{
	autofree double *values = xcalloc(bound->events.len, sizeof(*values));
	const struct evsel *first = evlist__at(source->evlist, bound->events.items[0]);

	for (size_t i = 0; i < bound->events.len; i++) {
		const struct evsel *evsel = evlist__at(source->evlist, bound->events.items[i]);
		bool is_time_of_kind = evsel__is_clock(evsel) && first->first_kind;

		values[i] = (is_time_of_kind ? clock_ns(source, first) : count_of(source, evsel)) *
			    evsel->scale;
	}
	return (struct figure){ expr__evaluate(&bound->expr, values), bound->label,
				bound->is_percentage ? 1 : 2, bound->is_percentage ? " %" : "",
				.is_requested = true };
}

void figures__derive(figure_list *figures, const struct figure_source *source,
		     const struct evsel *evsel)
{
	size_t first = figures->len;

	vec_for_each(bound, source->metrics) {
		if (bound->events.items[0] == evsel->index)
			vec_push(figures, metric_figure(source, bound));
	}
	if (figures->len > first)
		return;
	vec_push(figures, main_figure(source, evsel));
	if (evsel__is_generic(evsel, HARDWARE(INSTRUCTIONS)))
		add_stalls(figures, source, evsel);
}
