#include "cmd/record/host-features.h"

#include <sys/sysinfo.h>

#include "arch/host.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/number.h"
#include "base/process.h"
#include "base/text.h"
#include "base/version.h"
#include "format/event/pmu.h"
#include "format/event/target.h"

#define CPU_FOLDER "/sys/devices/system/cpu/cpu%d"
#define NODE_FOLDER "/sys/devices/system/node"
#define PMU_FOLDER "/sys/bus/event_source/devices"

static void set_string(struct feature_set *features, enum feature feature, const char *text)
{
	if (text)
		feature_add_string(features__begin(features, feature), text);
}

/* Takes ownership of @text, which may be NULL. */
static void add_owned_string(struct strbuf *payload, char *text)
{
	feature_add_string(payload, text ? text : "");
	free(text);
}

static void add_counted(struct strbuf *payload, u32 count, const struct strbuf *entries)
{
	strbuf__add_u32(payload, count);
	strbuf__add(payload, entries->data, entries->len);
}

/* Stops at the first CPU: the kernel makes the list slowly, as it is read. */
static char *cpu_description(void)
{
	FILE *list = fopen("/proc/cpuinfo", "re");
	autofree char *line = NULL;
	char *description = NULL;
	size_t capacity = 0;

	if (!list)
		return NULL;
	while (!description && getline(&line, &capacity, list) > 1) {
		/* Some processors have only a part number. */
		if ((str_starts_with(line, "model name") || str_starts_with(line, "CPU part")) &&
		    strchr(line, ':'))
			description = xstrdup(text_trim(strchr(line, ':') + 1));
	}
	fclose(list);
	return description;
}

static void describe_command_line(struct feature_set *features)
{
	autofree char *program = realpath("/proc/self/exe", NULL);
	STRBUF(arguments);
	STRBUF(entries);
	u32 count = 0;

	error__free(file_read("/proc/self/cmdline", &arguments));
	for (size_t at = 0; at < arguments.len; at += strlen(arguments.data + at) + 1, count++)
		feature_add_string(&entries, at == 0 && program ? program : arguments.data + at);
	add_counted(features__begin(features, FEATURE_CMDLINE), count, &entries);
}

static void add_sibling_lists(struct strbuf *payload, const int_vec *cpus, const char *name)
{
	__cleanup(intern__free) struct intern_table lists = { 0 };

	vec_for_each(cpu, cpus) {
		autofree char *list = file_read_value(CPU_FOLDER "/topology/%s", *cpu, name);

		if (list)
			intern__add_str(&lists, list);
	}
	strbuf__add_u32(payload, (u32)intern__count(&lists));
	for (u32 i = 0; i < intern__count(&lists); i++)
		feature_add_string(payload, intern__bytes(&lists, i));
}

static void add_topology_number(struct strbuf *payload, int cpu, const char *name)
{
	strbuf__add_u32(payload, (u32)file_read_number(-1, CPU_FOLDER "/topology/%s", cpu, name));
}

static void describe_siblings(struct feature_set *features, const int_vec *cpus, int nr_present)
{
	struct strbuf *payload = features__begin(features, FEATURE_CPU_TOPOLOGY);

	add_sibling_lists(payload, cpus, "core_siblings_list");
	add_sibling_lists(payload, cpus, "thread_siblings_list");
	for (int cpu = 0; cpu < nr_present; cpu++) {
		add_topology_number(payload, cpu, "core_id");
		add_topology_number(payload, cpu, "physical_package_id");
	}
	add_sibling_lists(payload, cpus, "die_cpus_list");
	for (int cpu = 0; cpu < nr_present; cpu++)
		add_topology_number(payload, cpu, "die_id");
}

static int_vec list_nodes(void)
{
	autofree char *online = file_read_value(NODE_FOLDER "/online");
	int_vec nodes = { 0 };

	error__free(online ? parse_int_list(online, MOST_CPUS, &nodes) : NULL);
	return nodes;
}

static void describe_nodes(struct feature_set *features)
{
	autovec int_vec nodes = list_nodes();
	STRBUF(entries);

	vec_for_each(node, &nodes) {
		autofree char *memory = file_read_value(NODE_FOLDER "/node%d/meminfo", *node);

		strbuf__add_u32(&entries, (u32)*node);
		strbuf__add_u64(&entries, number_after(memory, "MemTotal:"));
		strbuf__add_u64(&entries, number_after(memory, "MemFree:"));
		add_owned_string(&entries, file_read_value(NODE_FOLDER "/node%d/cpulist", *node));
	}
	if (nodes.len)
		add_counted(features__begin(features, FEATURE_NUMA_TOPOLOGY), (u32)nodes.len,
			    &entries);
}

static void add_memory_blocks(struct strbuf *payload, int node)
{
	autofree char *folder = xasprintf(NODE_FOLDER "/node%d", node);
	__cleanup(str_vec__free) str_vec names = { 0 };
	autovec u64_vec bitmap = { 0 };
	u64 nr_bits = 0, block;

	(void)directory_list(folder, &names);
	vec_for_each(name, &names) {
		if (!parse_u64(str_after(*name, "memory") ?: "", &block))
			continue;
		nr_bits = MAX(nr_bits, block + 1);
		vec_extend_to(&bitmap, block / 64 + 1, 0);
		bitmap.items[block / 64] |= 1ULL << block % 64;
	}
	strbuf__add_u64(payload, (u64)node);
	strbuf__add_u64(payload, nr_bits);
	strbuf__add_u64(payload, nr_bits); /* the format has it twice */
	strbuf__add(payload, bitmap.items, bitmap.len * sizeof(u64));
}

void features__describe_memory_blocks(struct feature_set *features)
{
	autofree char *block_size = file_read_value("/sys/devices/system/memory/block_size_bytes");
	autovec int_vec nodes = list_nodes();
	struct strbuf *payload;

	if (!block_size || !nodes.len)
		return;
	payload = features__begin(features, FEATURE_MEM_TOPOLOGY);
	strbuf__add_u64(payload, 1); /* version */
	strbuf__add_u64(payload, strtoull(block_size, NULL, 16));
	strbuf__add_u64(payload, nodes.len);
	vec_for_each(node, &nodes)
		add_memory_blocks(payload, *node);
}

static void describe_pmus(struct feature_set *features)
{
	__cleanup(str_vec__free) str_vec names = { 0 };
	STRBUF(entries);
	u32 count = 0;

	(void)directory_list(PMU_FOLDER, &names);
	vec_for_each(name, &names) {
		s64 type = file_read_number(-1, PMU_FOLDER "/%s/type", *name);

		if (type < 0)
			continue;
		strbuf__add_u32(&entries, (u32)type);
		feature_add_string(&entries, *name);
		count++;
	}
	if (count)
		add_counted(features__begin(features, FEATURE_PMU_MAPPINGS), count, &entries);
}

static void describe_kinds_of_core(struct feature_set *features)
{
	__cleanup(pmus__free) struct pmus pmus = { 0 };
	autovec pmu_list kinds = { 0 };
	STRBUF(entries);

	pmus__hybrid(&pmus, &kinds);
	vec_for_each(kind, &kinds) {
		feature_add_string(&entries, (*kind)->name);
		add_owned_string(&entries, file_read_value("%s/cpus", (*kind)->path));
	}
	if (kinds.len)
		add_counted(features__begin(features, FEATURE_HYBRID_TOPOLOGY), (u32)kinds.len,
			    &entries);
}

/* Returns false when the CPU has no such cache. A shared one is listed by its first CPU. */
static bool add_cache(struct strbuf *entries, u32 *count, int cpu, int index)
{
	static const char *const numbers[] = { "level", "coherency_line_size", "number_of_sets",
					       "ways_of_associativity" };
	autofree char *folder = xasprintf(CPU_FOLDER "/cache/index%d", cpu, index);
	autofree char *sharers = file_read_value("%s/shared_cpu_list", folder);

	if (!sharers || strtol(sharers, NULL, 10) != cpu)
		return sharers != NULL;
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		strbuf__add_u32(entries, (u32)file_read_number(0, "%s/%s", folder, numbers[i]));
	add_owned_string(entries, file_read_value("%s/type", folder));
	add_owned_string(entries, file_read_value("%s/size", folder));
	feature_add_string(entries, sharers);
	++*count;
	return true;
}

static void describe_caches(struct feature_set *features, const int_vec *cpus)
{
	STRBUF(entries);
	u32 count = 0;

	for (int index = 0, any = true; any; index++) {
		any = false;
		vec_for_each(cpu, cpus)
			any |= add_cache(&entries, &count, *cpu, index);
	}
	if (count) {
		strbuf__add_u32(features__begin(features, FEATURE_CACHE), 1); /* version */
		add_counted(features__extend(features, FEATURE_CACHE), count, &entries);
	}
}

static int count_present(int_vec *online)
{
	error__free(cpus_online(online));
	return MAX(get_nprocs_conf(), online->len ? vec_last(online) + 1 : 0);
}

void features__describe_host(struct feature_set *features)
{
	autofree char *description = cpu_description();
	autofree char *identity = arch_cpu_identity();
	autovec int_vec cpus = { 0 };
	const struct utsname *system = host_system();
	struct sysinfo memory = { 0 };
	int nr_present = count_present(&cpus);

	sysinfo(&memory);
	set_string(features, FEATURE_HOSTNAME, system->nodename);
	set_string(features, FEATURE_OSRELEASE, system->release);
	set_string(features, FEATURE_VERSION, FULL_VERSION);
	set_string(features, FEATURE_ARCH, system->machine);
	set_string(features, FEATURE_CPUDESC, description);
	set_string(features, FEATURE_CPUID, identity);
	strbuf__add_u32(features__begin(features, FEATURE_NRCPUS), (u32)nr_present);
	strbuf__add_u32(features__extend(features, FEATURE_NRCPUS), (u32)cpus.len);
	strbuf__add_u64(features__begin(features, FEATURE_TOTAL_MEM),
			(u64)memory.totalram * memory.mem_unit >> 10);
	describe_command_line(features);
}

void features__describe_topology(struct feature_set *features)
{
	autovec int_vec cpus = { 0 };
	int nr_present = count_present(&cpus);

	describe_siblings(features, &cpus, nr_present);
	describe_nodes(features);
	describe_pmus(features);
	describe_kinds_of_core(features);
	describe_caches(features, &cpus);
}
