#include "cmd/stat/tool-events.h"

#include "base/file.h"
#include "base/number.h"
#include "cmd/stat/scopes.h"

static void read_cpu_list(const char *name, int_vec *cpus)
{
	autofree char *list = file_read_value("%s/devices/system/cpu/%s", sysfs_root(), name);

	error__free(list ? parse_int_list(list, MOST_CPUS - 1, cpus) : NULL);
}

/* How many cores, dies or sockets these CPUs lie in; 0 if that is unknown. */
static size_t count_scopes(const int_vec *cpus, enum aggregation aggregation)
{
	__cleanup(cpu_topology__free) struct cpu_topology topology = { 0 };
	__cleanup(scopes__free) scope_list scopes = { 0 };
	__cleanup(hashmap__free) struct hashmap seen = { 0 };
	autovec mapped_threads all = { 0 };
	struct error *error;
	u32 count = 0;

	vec_push(&all, { .tid = -1 });
	cpu_topology__read_host(&topology, cpus, 0);
	error = scopes__find(&scopes, &(struct counter_slots){ .cpus = *cpus, .threads = all },
			     aggregation, &topology);
	vec_for_each(scope, &scopes)
		count += hashmap__add(&seen, scope->key, 0, count) == count;
	count = error ? 0 : count;
	error__free(error);
	return count;
}

static bool has_whole_cores(const struct target *target)
{
	vec_for_each(cpu, &target->chosen_cpus) {
		autofree char *name = xasprintf("cpu%d/topology/thread_siblings_list", *cpu);
		autovec int_vec siblings = { 0 };

		read_cpu_list(name, &siblings);
		vec_for_each(sibling, &siblings) {
			if (!int_vec__contains(&target->chosen_cpus, *sibling))
				return false;
		}
	}
	return target__is_cpu_wide(target);
}

/* Negative if it is unknown. */
static s64 read_fact(enum tool_event tool, const struct target *target)
{
	autofree char *memory_table = xasprintf("%s/firmware/acpi/tables/NFIT", sysfs_root());
	autovec int_vec cpus = { 0 };

	read_cpu_list(tool == TOOL_NUM_CPUS ? "present" : "online", &cpus);
	switch (tool) {
	case TOOL_CORE_WIDE:
		return has_whole_cores(target);
	case TOOL_HAS_PMEM:
		return access(memory_table, F_OK) == 0;
	case TOOL_NUM_CORES:
		return (s64)count_scopes(&cpus, AGGREGATE_CORE) ?: -1;
	case TOOL_NUM_DIES:
		return (s64)count_scopes(&cpus, AGGREGATE_DIE) ?: -1;
	case TOOL_NUM_PACKAGES:
		return (s64)count_scopes(&cpus, AGGREGATE_SOCKET) ?: -1;
	case TOOL_SMT_ON:
		return file_read_number(0, "%s/devices/system/cpu/smt/active", sysfs_root());
	case TOOL_TARGET_CPU:
		return target__is_cpu_wide(target);
	default:
		return (s64)(target->chosen_cpus.len ?: cpus.len) ?: -1;
	}
}

struct timed_count tool_event__read(enum tool_event tool, const struct run_times *times,
				    const struct target *target)
{
	u64 time = tool == TOOL_DURATION_TIME ? times->elapsed_ns :
		   tool == TOOL_USER_TIME     ? times->user_ns :
						times->system_ns;

	if (tool_event__is_fact(tool)) {
		s64 fact = read_fact(tool, target);

		return fact < 0 ? (struct timed_count){ 0 } :
				  (struct timed_count){ (u64)fact, 1, 1 };
	}
	if (tool != TOOL_DURATION_TIME && !times->has_usage)
		return (struct timed_count){ 0 };
	/* A time of zero is still a measurement. */
	return (struct timed_count){ time, MAX(time, 1), MAX(time, 1) };
}
