#include "arch/metrics.h"

#include "arch/event-tables.h"
#include "arch/x86/cpu-model.h"
#include "base/file.h"

/* From Ice Lake and Tremont on, a core sorts its slots itself, and the kernel lists the events. */
#define SORTING_EVENTS "topdown-fe-bound topdown-bad-spec topdown-retiring topdown-be-bound"
#define FRONTEND "[@/topdown-fe-bound/]"
#define SPECULATION "[@/topdown-bad-spec/]"
#define RETIRING "[@/topdown-retiring/]"
#define BACKEND "[@/topdown-be-bound/]"
#define SORTED_SLOTS FRONTEND " + " SPECULATION " + " RETIRING " + " BACKEND

/* From Golden Cove on, it also tells a part of each. */
#define PART_EVENTS \
	"slots topdown-fetch-lat topdown-br-mispredict topdown-heavy-ops topdown-mem-bound"
#define FETCH_LATENCY "[@/topdown-fetch-lat/]"
#define MISPREDICTS "[@/topdown-br-mispredict/]"
#define HEAVY "[@/topdown-heavy-ops/]"
#define MEMORY "[@/topdown-mem-bound/]"

/* Each metric names all the events, so that they share the one group that "slots" can lead. */
static const struct top_down sorted_parts = { "0 * ([@/slots/] + " FETCH_LATENCY " + " MISPREDICTS
					      " + " HEAVY " + " MEMORY ") + " SORTED_SLOTS,
					      FETCH_LATENCY, MISPREDICTS, HEAVY, MEMORY };

static void add_sorted(struct metric_list *list, const struct core_pmu *pmu)
{
	/* A core that has "slots" sorts them only while that is counted too. */
	const char *all =
		core_pmu__lists(pmu, "slots") ? "0 * [@/slots/] + " SORTED_SLOTS : SORTED_SLOTS;
	const struct top_down slots = { all, FRONTEND, SPECULATION, RETIRING, BACKEND };

	metric_list__add_top_down(list, pmu, &slots);
	if (core_pmu__lists(pmu, PART_EVENTS))
		metric_list__add_top_down_parts(list, pmu, &slots, &sorted_parts);
}

/*
 * A thread has the core's four slots in the cycles when it runs alone, and two in the rest. The
 * events that count for both threads are avoided, since an ordinary user may not open them.
 */
#define SKYLAKE_SHARED_SLOTS               \
	"2 * [cpu_clk_unhalted.thread] * " \
	"(1 + [cpu_clk_unhalted.one_thread_active] / [cpu_clk_unhalted.ref_xclk])"
#define SKYLAKE_WHOLE_SLOTS "4 * [cpu_clk_unhalted.thread]"
#define SKYLAKE_FRONTEND "[idq_uops_not_delivered.core]"
#define SKYLAKE_ISSUED "([uops_issued.any] + 4 * [int_misc.recovery_cycles])"
#define SKYLAKE_RETIRED "[uops_retired.retire_slots]"

static void add_skylake(struct metric_list *list, const struct core_pmu *pmu)
{
	bool has_smt = file_read_number(1, "%s/smt/active", pmu->cpus_path);
	const char *all = has_smt ? SKYLAKE_SHARED_SLOTS : SKYLAKE_WHOLE_SLOTS;
	autofree char *backend = xasprintf("%s - " SKYLAKE_FRONTEND " - " SKYLAKE_ISSUED, all);

	metric_list__add_top_down(list, pmu,
				  &(struct top_down){ all, SKYLAKE_FRONTEND,
						      SKYLAKE_ISSUED " - " SKYLAKE_RETIRED,
						      SKYLAKE_RETIRED, backend });
}

/* Zen 4 is the first whose events count slots. */
static void add_zen(struct metric_list *list, const struct core_pmu *pmu, int generation)
{
	const struct top_down slots = {
		.all = generation == 4 ? "6 * [ls_not_halted_cyc]" : "8 * [ls_not_halted_cyc]",
		.frontend = "[de_no_dispatch_per_slot.no_ops_from_frontend]",
		.speculation = "[de_src_op_disp.all] - [ex_ret_ops]",
		.retiring = "[ex_ret_ops]",
		.backend = "[de_no_dispatch_per_slot.backend_stalls]",
	};

	metric_list__add_top_down(list, pmu, &slots);
}

void arch_add_core_metrics(struct metric_list *list, const struct core_pmu *pmu)
{
	autofree char *cpuid = arch_event_cpuid();
	struct cpu_model cpu = cpu_model__from_cpuid(cpuid);

	if (core_pmu__lists(pmu, SORTING_EVENTS))
		add_sorted(list, pmu);
	else if (cpu_model__is_skylake(&cpu))
		add_skylake(list, pmu);
	else if (cpu_model__zen(&cpu) >= 4)
		add_zen(list, pmu, cpu_model__zen(&cpu));
}
