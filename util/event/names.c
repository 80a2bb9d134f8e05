#include "event/names.h"

#include <linux/hw_breakpoint.h>

#include "base/memory.h"

const struct named_event named_events[] = {
	{ "cycles", "cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ "instructions", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
	{ "cache-references", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES },
	{ "cache-misses", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES },
	{ "branches", "branch-instructions", PERF_TYPE_HARDWARE,
	  PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-misses", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
	{ "bus-cycles", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", PERF_TYPE_HARDWARE,
	  PERF_COUNT_HW_STALLED_CYCLES_FRONTEND },
	{ "stalled-cycles-backend", "idle-cycles-backend", PERF_TYPE_HARDWARE,
	  PERF_COUNT_HW_STALLED_CYCLES_BACKEND },
	{ "ref-cycles", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES },
	{ "cpu-clock", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK },
	{ "task-clock", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK },
	{ "page-faults", "faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
	{ "context-switches", "cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ "cpu-migrations", "migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS },
	{ "minor-faults", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN },
	{ "major-faults", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ },
	{ "alignment-faults", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS },
	{ "emulation-faults", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_EMULATION_FAULTS },
	{ "dummy", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY },
	{ "bpf-output", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_BPF_OUTPUT },
	{ "cgroup-switches", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CGROUP_SWITCHES },
	{ NULL, NULL, 0, 0 },
};

static void add_generic_name(const struct perf_event_attr *attr, struct strbuf *name)
{
	for (const struct named_event *event = named_events; event->name; event++) {
		/* On hybrid CPUs the upper half of the config names the PMU. */
		if (event->type == attr->type && event->config == (u32)attr->config) {
			strbuf__add_str(name, event->name);
			return;
		}
	}
	strbuf__addf(name, "unknown-%s",
		     attr->type == PERF_TYPE_HARDWARE ? "hardware" : "software");
}

static void add_cache_name(u64 config, struct strbuf *name)
{
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					      "iTLB",	   "branch",	"node" };
	static const char *const accesses[] = { "loads", "stores", "prefetches" };
	static const char *const misses[] = { "load-misses", "store-misses", "prefetch-misses" };
	u8 cache = (u8)config, operation = (u8)(config >> 8), result = (u8)(config >> 16);

	if (cache >= ARRAY_SIZE(caches) || operation >= ARRAY_SIZE(accesses) || result > 1)
		strbuf__add_str(name, "invalid-cache");
	else
		strbuf__addf(name, "%s-%s", caches[cache],
			     result ? misses[operation] : accesses[operation]);
}

static void add_modifiers(const struct perf_event_attr *attr, struct strbuf *name)
{
	bool restricted = attr->exclude_kernel || attr->exclude_user || attr->exclude_hv;
	STRBUF(letters);

	if (restricted)
		strbuf__addf(&letters, "%s%s%s", attr->exclude_kernel ? "" : "k",
			     attr->exclude_user ? "" : "u", attr->exclude_hv ? "" : "h");
	strbuf__fill(&letters, 'p', attr->precise_ip);
	if (attr->exclude_host || attr->exclude_guest == (restricted || attr->precise_ip))
		strbuf__addf(&letters, "%s%s", attr->exclude_host ? "" : "H",
			     attr->exclude_guest ? "" : "G");
	if (letters.len)
		strbuf__addf(name, ":%s", letters.data);
}

char *event_name_from_attr(const struct perf_event_attr *attr)
{
	struct strbuf name = { 0 };

	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
	case PERF_TYPE_SOFTWARE:
		add_generic_name(attr, &name);
		break;
	case PERF_TYPE_HW_CACHE:
		add_cache_name(attr->config, &name);
		break;
	case PERF_TYPE_RAW:
		strbuf__addf(&name, "raw 0x%llx", (u64)attr->config);
		break;
	case PERF_TYPE_BREAKPOINT:
		strbuf__addf(&name, "mem:0x%llx:%s%s%s", (u64)attr->bp_addr,
			     attr->bp_type & HW_BREAKPOINT_R ? "r" : "",
			     attr->bp_type & HW_BREAKPOINT_W ? "w" : "",
			     attr->bp_type & HW_BREAKPOINT_X ? "x" : "");
		break;
	case PERF_TYPE_TRACEPOINT:
		return xstrdup("unknown tracepoint");
	default:
		return xasprintf("unknown attr type: %u", attr->type);
	}
	add_modifiers(attr, &name);
	return strbuf__detach(&name);
}
