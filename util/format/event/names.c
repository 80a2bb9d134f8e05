#include "format/event/names.h"

#include <linux/hw_breakpoint.h>
#include <strings.h>

#include "base/number.h"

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

const char *const tool_event_names[] = {
	[TOOL_DURATION_TIME] = "duration_time",
	[TOOL_USER_TIME] = "user_time",
	[TOOL_SYSTEM_TIME] = "system_time",
	[TOOL_CORE_WIDE] = "core_wide",
	[TOOL_HAS_PMEM] = "has_pmem",
	[TOOL_NUM_CORES] = "num_cores",
	[TOOL_NUM_CPUS] = "num_cpus",
	[TOOL_NUM_CPUS_ONLINE] = "num_cpus_online",
	[TOOL_NUM_DIES] = "num_dies",
	[TOOL_NUM_PACKAGES] = "num_packages",
	[TOOL_SMT_ON] = "smt_on",
	[TOOL_TARGET_CPU] = "target_cpu",
};

/* The ways to spell each part of a cache event, by its number. The usual one is first. */
typedef const char *const spellings[6];

static spellings caches[] = {
	{ "L1-dcache", "l1-data", "l1-d", "l1d" },
	{ "L1-icache", "l1-instruction", "l1-i", "l1i" },
	{ "LLC", "L2" },
	{ "dTLB", "d-tlb", "Data-TLB" },
	{ "iTLB", "i-tlb", "Instruction-TLB" },
	{ "branch", "bpu", "btb", "bpc" },
	{ "node" },
};
static spellings operations[] = {
	{ "load", "loads", "read" },
	{ "store", "stores", "write" },
	{ "prefetch", "prefetches", "speculative-read", "speculative-load" },
};
static spellings results[] = {
	{ "refs", "Reference", "ops", "access" },
	{ "misses", "miss" },
};

/* Takes a word, and the dash after it unless that ends the text. Returns its number or -1. */
static int take_word(const char **text, spellings *words, size_t count)
{
	for (size_t number = 0; number < count; number++) {
		for (const char *const *word = words[number]; *word; word++) {
			size_t length = strlen(*word);

			if (strncasecmp(*text, *word, length) != 0 ||
			    ((*text)[length] && (*text)[length] != '-'))
				continue;
			*text += length + ((*text)[length] && (*text)[length + 1]);
			return (int)number;
		}
	}
	return -1;
}

static bool cache_has_operation(u32 cache, u32 operation)
{
	if (cache == PERF_COUNT_HW_CACHE_ITLB || cache == PERF_COUNT_HW_CACHE_BPU)
		return operation == PERF_COUNT_HW_CACHE_OP_READ;
	return cache != PERF_COUNT_HW_CACHE_L1I || operation != PERF_COUNT_HW_CACHE_OP_WRITE;
}

/* The operation and the result may come in either order, and either may be left out. */
static bool parse_cache_event(const char *name, struct perf_event_attr *attr)
{
	int cache = take_word(&name, caches, ARRAY_SIZE(caches));
	int operation = take_word(&name, operations, ARRAY_SIZE(operations));
	int result = take_word(&name, results, ARRAY_SIZE(results));

	if (operation < 0)
		operation = take_word(&name, operations, ARRAY_SIZE(operations));
	operation = MAX(operation, 0);
	if (cache < 0 || *name || !cache_has_operation((u32)cache, (u32)operation))
		return false;
	attr->type = PERF_TYPE_HW_CACHE;
	attr->config = (u64)(cache | operation << 8 | MAX(result, 0) << 16);
	return true;
}

bool generic_event_parse(const char *name, struct perf_event_attr *attr)
{
	const char *end;
	u64 config;

	for (const struct named_event *event = named_events; event->name; event++) {
		if (strcasecmp(name, event->name) == 0 ||
		    (event->alias && strcasecmp(name, event->alias) == 0)) {
			attr->type = event->type;
			attr->config = event->config;
			return true;
		}
	}
	end = *name == 'r' ? scan_hex(name + 1, &config) : NULL;
	if (!end || *end)
		return parse_cache_event(name, attr);
	attr->type = PERF_TYPE_RAW;
	attr->config = config;
	return true;
}

enum tool_event tool_event_parse(const char *name)
{
	enum tool_event tool = NR_TOOL_EVENTS - 1;

	while (tool != TOOL_NONE && strcasecmp(name, tool_event_names[tool]) != 0)
		tool--;
	return tool;
}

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
	u8 cache = (u8)config, operation = (u8)(config >> 8), result = (u8)(config >> 16);

	if (cache >= ARRAY_SIZE(caches) || operation >= ARRAY_SIZE(operations) ||
	    result >= ARRAY_SIZE(results))
		strbuf__add_str(name, "invalid-cache");
	else if (result == PERF_COUNT_HW_CACHE_RESULT_MISS)
		strbuf__addf(name, "%s-%s-misses", caches[cache][0], operations[operation][0]);
	else
		strbuf__addf(name, "%s-%s", caches[cache][0], operations[operation][1]);
}

void cache_event_names(str_vec *names)
{
	for (u32 cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		for (u32 kind = 0; kind < ARRAY_SIZE(operations) * 2; kind++) {
			struct strbuf name = { 0 };

			if (!cache_has_operation(cache, kind / 2))
				continue;
			add_cache_name(cache | kind / 2 << 8 | kind % 2 << 16, &name);
			vec_push(names, strbuf__detach(&name));
		}
	}
}

void generic_event_names(str_vec *names)
{
	for (const struct named_event *event = named_events; event->name; event++) {
		vec_push(names, xstrdup(event->name));
		if (event->alias)
			vec_push(names, xstrdup(event->alias));
	}
	for (size_t tool = TOOL_NONE + 1; tool < ARRAY_SIZE(tool_event_names); tool++)
		vec_push(names, xstrdup(tool_event_names[tool]));
	cache_event_names(names);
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
