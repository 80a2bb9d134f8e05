#include "arch/metrics.h"

#include "base/file.h"
#include "base/text.h"

/* These use the kernel's generic events, and so work on any CPU that has them. */
static const struct metric generic[] = {
	{ "IPC", "Summary", "[instructions] / [cycles]", "Instructions for each cycle",
	  .is_percentage = false },
	{ "CPI", "Summary", "[cycles] / [instructions]", "Cycles for each instruction",
	  .is_percentage = false },
	{ "CPUs_utilized", "Summary", "[task-clock] * 1e6 / [duration_time]",
	  "CPU time for each second that passed", .is_percentage = false },
	{ "branch_miss_rate", "Branches", "100 * [branch-misses] / [branches]",
	  "Share of branches that were mispredicted", .is_percentage = true },
	{ "branch_MPKI", "Branches", "1000 * [branch-misses] / [instructions]",
	  "Mispredicted branches in 1000 instructions", .is_percentage = false },
	{ "cache_miss_rate", "Cache", "100 * [cache-misses] / [cache-references]",
	  "Share of cache references that missed, usually at the last level",
	  .is_percentage = true },
	{ "l1d_miss_rate", "Cache", "100 * [L1-dcache-load-misses] / [L1-dcache-loads]",
	  "Share of loads that missed the level 1 data cache", .is_percentage = true },
	{ "llc_miss_rate", "Cache", "100 * [LLC-load-misses] / [LLC-loads]",
	  "Share of loads from the last-level cache that missed", .is_percentage = true },
	{ "l1i_MPKI", "Cache", "1000 * [L1-icache-load-misses] / [instructions]",
	  "Instruction cache misses in 1000 instructions", .is_percentage = false },
	{ "dtlb_miss_rate", "TLB", "100 * [dTLB-load-misses] / [dTLB-loads]",
	  "Share of loads that missed the data TLB", .is_percentage = true },
	{ "itlb_MPKI", "TLB", "1000 * [iTLB-load-misses] / [instructions]",
	  "Instruction TLB misses in 1000 instructions", .is_percentage = false },
	/* These have the names that perf 7 gives to the figures of its default table. */
	{ "cs_per_second", "Rates", "[context-switches] * 1e3 / [task-clock]",
	  "Context switches in a second of CPU time", .is_percentage = false },
	{ "migrations_per_second", "Rates", "[cpu-migrations] * 1e3 / [task-clock]",
	  "Moves to another CPU in a second of CPU time", .is_percentage = false },
	{ "page_faults_per_second", "Rates", "[page-faults] * 1e3 / [task-clock]",
	  "Page faults in a second of CPU time", .is_percentage = false },
	{ "cycles_frequency", "Rates", "[cycles] / 1e6 / [task-clock]",
	  "The clock rate while running, in GHz", .is_percentage = false },
	{ "branch_frequency", "Rates", "[branches] / 1e3 / [task-clock]",
	  "Millions of branches in a second of CPU time", .is_percentage = false },
	{ "insn_per_cycle", "Pipeline", "[instructions] / [cycles]", "The same as IPC",
	  .is_percentage = false },
	{ "frontend_cycles_idle", "Pipeline", "[stalled-cycles-frontend] / [cycles]",
	  "Part of the cycles in which the front end stalled, from 0 to 1",
	  .is_percentage = false },
	{ "backend_cycles_idle", "Pipeline", "[stalled-cycles-backend] / [cycles]",
	  "Part of the cycles in which the back end stalled, from 0 to 1", .is_percentage = false },
	{ "stalled_cycles_per_instruction", "Pipeline",
	  "max([stalled-cycles-frontend], [stalled-cycles-backend]) / [instructions]",
	  "Stalls of the end that has more, for each instruction", .is_percentage = false },
	{ "l1i_miss_rate", "Fetch", "100 * [L1-icache-load-misses] / [L1-icache-loads]",
	  "Share of fetches that missed the instruction cache", .is_percentage = true },
	{ "itlb_miss_rate", "Fetch", "100 * [iTLB-load-misses] / [iTLB-loads]",
	  "Share of fetches that missed the instruction TLB", .is_percentage = true },
	{ "l1_prefetch_miss_rate", "Fetch",
	  "100 * [L1-dcache-prefetch-misses] / [L1-dcache-prefetches]",
	  "Share of prefetches that missed the level 1 data cache", .is_percentage = true },
};

void metric_list__add_generic(struct metric_list *list)
{
	vec_append(&list->all, generic, ARRAY_SIZE(generic));
}

static void add_share(struct metric_list *list, const struct core_pmu *pmu, const char *group,
		      const char *name, const char *part, const char *slots,
		      const char *description)
{
	autofree char *formula = xasprintf("100 * max(0, %s) / (%s)", part, slots);
	char *rest = formula;
	STRBUF(expression);

	while (rest) {
		strbuf__add_str(&expression, strsep(&rest, "@"));
		strbuf__add_str(&expression, rest ? pmu->name : "");
	}
	vec_push(&list->all,
		 { name, group, arena__strdup(&list->strings, expression.data), description, true,
		   pmu->is_one_of_several ? arena__strdup(&list->strings, pmu->name) : NULL });
}

void metric_list__add_top_down(struct metric_list *list, const struct core_pmu *pmu,
			       const struct top_down *slots)
{
	add_share(list, pmu, "TopdownL1", "tma_frontend_bound", slots->frontend, slots->all,
		  "Share of issue slots that the front end left empty");
	add_share(list, pmu, "TopdownL1", "tma_bad_speculation", slots->speculation, slots->all,
		  "Share of issue slots lost to work that was thrown away");
	add_share(list, pmu, "TopdownL1", "tma_retiring", slots->retiring, slots->all,
		  "Share of issue slots that did useful work");
	add_share(list, pmu, "TopdownL1", "tma_backend_bound", slots->backend, slots->all,
		  "Share of issue slots that the back end could not accept");
}

void metric_list__add_top_down_parts(struct metric_list *list, const struct core_pmu *pmu,
				     const struct top_down *slots, const struct top_down *parts)
{
	const struct {
		const char *whole, *part, *name, *description, *rest_name, *rest_description;
	} splits[] = {
		{ slots->frontend, parts->frontend, "tma_fetch_latency",
		  "Share of issue slots lost while nothing was fetched", "tma_fetch_bandwidth",
		  "Share of issue slots lost while too little was fetched" },
		{ slots->speculation, parts->speculation, "tma_branch_mispredicts",
		  "Share of issue slots lost to mispredicted branches", "tma_machine_clears",
		  "Share of issue slots lost to other flushes of the pipeline" },
		{ slots->retiring, parts->retiring, "tma_heavy_operations",
		  "Share of issue slots for instructions of several micro-ops",
		  "tma_light_operations", "Share of issue slots for instructions of one micro-op" },
		{ slots->backend, parts->backend, "tma_memory_bound",
		  "Share of issue slots lost waiting for memory", "tma_core_bound",
		  "Share of issue slots lost waiting for execution units" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(splits); i++) {
		autofree char *rest = xasprintf("%s - (%s)", splits[i].whole, splits[i].part);

		add_share(list, pmu, "TopdownL2", splits[i].name, splits[i].part, parts->all,
			  splits[i].description);
		add_share(list, pmu, "TopdownL2", splits[i].rest_name, rest, parts->all,
			  splits[i].rest_description);
	}
}

bool metric_list__is_first_of_name(const struct metric_list *list, const struct metric *metric)
{
	const struct metric *first = list->all.items;

	while (strcmp(first->name, metric->name) != 0)
		first++;
	return first == metric;
}

void metric_list__free(struct metric_list *list)
{
	vec_free(&list->all);
	arena__free(&list->strings);
}

bool is_core_pmu_name(const char *name)
{
	/* "cpu_cycles" is an event of Arm's. */
	return str_equal(name, "cpu") || str_starts_with(name, "armv") ||
	       str_starts_with(name, "apple_") ||
	       (str_starts_with(name, "cpu_") && !str_equal(name, "cpu_cycles"));
}

bool core_pmu__lists(const struct core_pmu *pmu, const char *events)
{
	__cleanup(str_vec__free) str_vec names = text_pieces(events, " ");

	vec_for_each(name, &names) {
		autofree char *terms = file_read_value("%s/events/%s", pmu->path, *name);

		if (!terms)
			return false;
	}
	return true;
}
