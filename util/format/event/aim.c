/*
 * The upper half of a generic event's config names its PMU, since Linux 5.13 or 6.6, by processor.
 * An older kernel is given the PMU's own type, and the event that its driver would have chosen.
 */
#include "format/event/aim.h"

#include <errno.h>

#include "arch/quirks.h"
#include "format/event/names.h"
#include "format/event/vendor-events.h"

#define NO_SUCH_CACHE 0xff

static const struct pmu_event *find_own_event(const struct pmu *pmu,
					      const struct perf_event_attr *attr)
{
	for (const struct own_event_name *name = arch_quirks.own_names; name && name->own; name++) {
		const struct pmu_event *own = pmu__find_event(pmu, name->own);
		struct perf_event_attr generic = { 0 };

		generic_event_parse(name->generic, &generic);
		if (own && generic.type == attr->type && generic.config == attr->config)
			return own;
	}
	return NULL;
}

static struct error *encode_own_event(const struct pmu *pmu, const struct pmu_event *own,
				      struct perf_event_attr *attr)
{
	const char *text = own->terms;
	TERM_LIST(terms);

	TRY(term_list__scan(&terms, &text));
	attr->type = pmu->type;
	attr->config = 0;
	vec_for_each(term, &terms)
		TRY(pmu__encode(pmu, term, attr));
	return NULL;
}

/* Asks the kernel, since distributions backport. Before Linux 5.13 the answer is EINVAL. */
static struct error *needs_own_events(struct pmu *pmu, bool *needs)
{
	struct perf_event_attr cycles = { .config = (u64)pmu->type << PERF_PMU_TYPE_SHIFT,
					  .exclude_kernel = 1,
					  .exclude_hv = 1,
					  .exclude_guest = 1 };
	int code = probe_event(&cycles);

	*needs = code == ENOENT || code == EINVAL;
	if (!*needs)
		return NULL;
	TRY(pmu__load_events(pmu));
	cycles.config = PERF_COUNT_HW_CPU_CYCLES;
	*needs = find_own_event(pmu, &cycles);
	return NULL;
}

struct error *evsel__aim_at(struct evsel *evsel, struct pmu *pmu)
{
	struct perf_event_attr *attr = &evsel->attr;
	const struct pmu_event *own;
	bool needs_own;

	if (attr->type == PERF_TYPE_RAW) {
		attr->type = pmu->type;
		return NULL;
	}
	if (!pmu->is_hybrid)
		return NULL;
	TRY(needs_own_events(pmu, &needs_own));
	own = needs_own ? find_own_event(pmu, attr) : NULL;
	if (own) {
		evsel->stands_for = (struct generic_event){ true, attr->type, (u32)attr->config };
		return encode_own_event(pmu, own, attr);
	}
	/* Before Linux 5.13 a cache event's upper half is ignored, and any PMU would count it. */
	if (needs_own && attr->type == PERF_TYPE_HW_CACHE)
		attr->config |= NO_SUCH_CACHE;
	attr->config |= (u64)pmu->type << PERF_PMU_TYPE_SHIFT;
	return NULL;
}
