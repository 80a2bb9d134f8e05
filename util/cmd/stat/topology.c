#include "cmd/stat/topology.h"

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "format/event/target.h"

struct cpu_location *cpu_topology__at(struct cpu_topology *topology, int cpu)
{
	struct cpu_location nowhere;

	for (size_t part = 0; part < NR_CPU_PARTS; part++)
		nowhere.ids[part] = NO_NUMBER;
	/* Dies are unknown before Linux 5.3, and on most architectures. */
	nowhere.ids[PART_DIE] = 0;
	while (topology->cpus.len <= (size_t)cpu)
		vec_push(&topology->cpus, nowhere);
	return &topology->cpus.items[cpu];
}

/* Of two caches of one level the first is meant, which is the one for data. */
static void offer_cache(struct cpu_location *location, u32 wanted_level, s64 level, s64 id)
{
	if ((wanted_level && level != wanted_level) || level <= location->ids[PART_CACHE_LEVEL])
		return;
	location->ids[PART_CACHE_LEVEL] = level;
	location->ids[PART_CACHE] = id;
}

static u64 node_of(const char *folder)
{
	__cleanup(str_vec__free) str_vec names = { 0 };
	u64 node = 0; /* a kernel without NUMA lists none */

	(void)directory_list(folder, &names);
	vec_for_each(name, &names) {
		if (str_starts_with(*name, "node"))
			parse_u64(*name + strlen("node"), &node);
	}
	return node;
}

static void read_caches(struct cpu_location *location, const char *folder, u32 wanted_level)
{
	for (int index = 0;; index++) {
		autofree char *cache = xasprintf("%s/cache/index%d", folder, index);
		autofree char *sharers = file_read_value("%s/shared_cpu_list", cache);

		if (!sharers)
			return;
		/* Where the firmware gives a cache no id, its first CPU stands for it. */
		offer_cache(location, wanted_level, file_read_number(NO_NUMBER, "%s/level", cache),
			    file_read_number(strtol(sharers, NULL, 10), "%s/id", cache));
	}
}

void cpu_topology__read_host(struct cpu_topology *topology, const int_vec *cpus, u32 cache_level)
{
	static const char *const files[] = { [PART_SOCKET] = "physical_package_id",
					     [PART_DIE] = "die_id",
					     [PART_CLUSTER] = "cluster_id",
					     [PART_CORE] = "core_id" };

	topology->origin = sysfs_root();
	vec_for_each(cpu, cpus) {
		autofree char *folder =
			xasprintf("%s/devices/system/cpu/cpu%d", sysfs_root(), *cpu);
		struct cpu_location *location = cpu_topology__at(topology, *cpu);

		for (size_t part = 0; part < ARRAY_SIZE(files); part++)
			location->ids[part] = file_read_number(
				location->ids[part], "%s/topology/%s", folder, files[part]);
		location->ids[PART_NODE] = (s64)node_of(folder);
		read_caches(location, folder, cache_level);
	}
}

static void skip_strings(struct cursor *payload)
{
	for (u32 left = cursor__u32(payload); left && cursor__left(payload); left--)
		feature_read_string(payload);
}

static void read_cpu_list(struct cursor *payload, int_vec *cpus)
{
	cpus->len = 0;
	error__free(parse_int_list(feature_read_string(payload), MOST_CPUS - 1, cpus));
}

static void read_recorded_cores(struct cpu_topology *topology, const struct feature_set *features)
{
	struct cursor counts = features__cursor(features, FEATURE_NRCPUS);
	struct cursor payload = features__cursor(features, FEATURE_CPU_TOPOLOGY);
	u32 nr_cpus = cursor__u32(&counts);

	skip_strings(&payload);
	skip_strings(&payload);
	for (u32 cpu = 0; cpu < MIN(nr_cpus, MOST_CPUS) && cursor__left(&payload); cpu++) {
		struct cpu_location *location = cpu_topology__at(topology, (int)cpu);

		location->ids[PART_CORE] = (s32)cursor__u32(&payload);
		location->ids[PART_SOCKET] = (s32)cursor__u32(&payload);
		/* A kernel without NUMA lists no nodes. */
		if (!features->present[FEATURE_NUMA_TOPOLOGY])
			location->ids[PART_NODE] = 0;
	}
	skip_strings(&payload);
	vec_for_each(location, &topology->cpus)
		location->ids[PART_DIE] = (s32)cursor__u32(&payload);
}

void cpu_topology__read_features(struct cpu_topology *topology, const struct feature_set *features,
				 u32 cache_level)
{
	struct cursor nodes = features__cursor(features, FEATURE_NUMA_TOPOLOGY);
	struct cursor caches = features__cursor(features, FEATURE_CACHE);
	autovec int_vec cpus = { 0 };

	topology->origin = "the recording";
	read_recorded_cores(topology, features);
	for (u32 left = cursor__u32(&nodes); left && cursor__left(&nodes); left--) {
		u32 node = cursor__u32(&nodes);

		cursor__take(&nodes, 2 * sizeof(u64)); /* its memory */
		read_cpu_list(&nodes, &cpus);
		vec_for_each(cpu, &cpus)
			cpu_topology__at(topology, *cpu)->ids[PART_NODE] = node;
	}
	cursor__u32(&caches); /* version */
	for (u32 left = cursor__u32(&caches); left && cursor__left(&caches); left--) {
		u32 level = cursor__u32(&caches);

		cursor__take(&caches, 3 * sizeof(u32)); /* line size, sets and ways */
		feature_read_string(&caches);		/* type */
		feature_read_string(&caches);		/* size */
		read_cpu_list(&caches, &cpus);
		vec_for_each(cpu, &cpus)
			offer_cache(cpu_topology__at(topology, *cpu), cache_level, level,
				    cpus.items[0]);
	}
}

void cpu_topology__free(struct cpu_topology *topology)
{
	vec_free(&topology->cpus);
}
