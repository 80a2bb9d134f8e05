/*
 * The upper half of a generic event's config names its PMU: on x86 since Linux 5.13, which brought
 * hybrid CPUs, and on Arm since 6.6. An older kernel for Arm is given the PMU's own type, and the
 * number of the event that its driver would have chosen.
 */
#include "format/event/aim.h"

#include <errno.h>

#include "base/text.h"
#include "format/event/names.h"
#include "format/event/vendor-events.h"

#define PMU_TYPE_SHIFT 32
#define NO_SUCH_CACHE 0xff

/* What sysfs calls the generic events on Arm's and Apple's cores. The first that exists is meant.
 */
static const struct {
	const char *generic, *own;
} own_names[] = {
	{ "cycles", "cpu_cycles" },
	{ "cycles", "cycles" },
	{ "instructions", "inst_retired" },
	{ "instructions", "instructions" },
	{ "cache-references", "l1d_cache" },
	{ "cache-misses", "l1d_cache_refill" },
	{ "branches", "br_retired" },
	{ "branches", "pc_write_retired" },
	{ "branch-misses", "br_mis_pred" },
	{ "bus-cycles", "bus_cycles" },
	{ "stalled-cycles-frontend", "stall_frontend" },
	{ "stalled-cycles-backend", "stall_backend" },
	{ "L1-dcache-loads", "l1d_cache" },
	{ "L1-dcache-load-misses", "l1d_cache_refill" },
	{ "L1-icache-loads", "l1i_cache" },
	{ "L1-icache-load-misses", "l1i_cache_refill" },
	{ "dTLB-loads", "l1d_tlb" },
	{ "dTLB-load-misses", "l1d_tlb_refill" },
	{ "iTLB-loads", "l1i_tlb" },
	{ "iTLB-load-misses", "l1i_tlb_refill" },
	{ "LLC-loads", "ll_cache_rd" },
	{ "LLC-load-misses", "ll_cache_miss_rd" },
	{ "branch-loads", "br_pred" },
	{ "branch-load-misses", "br_mis_pred" },
};

static const struct pmu_event *find_own_event(const struct pmu *pmu,
					      const struct perf_event_attr *attr)
{
	for (size_t i = 0; i < ARRAY_SIZE(own_names); i++) {
		const struct pmu_event *own = pmu__find_event(pmu, own_names[i].own);
		struct perf_event_attr generic = { 0 };

		generic_event_parse(own_names[i].generic, &generic);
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
	struct perf_event_attr cycles = { .config = (u64)pmu->type << PMU_TYPE_SHIFT,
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
	attr->config |= (u64)pmu->type << PMU_TYPE_SHIFT;
	return NULL;
}
