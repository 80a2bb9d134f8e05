#include "cmd/stat/scopes.h"

#include "base/file.h"
#include "base/text.h"

/* The parts of a scope's name. Together they have at most 64 bits. */
struct name_part {
	enum cpu_part part;
	const char *prefix, *noun;
	int bits;
};

#define SOCKET                                 \
	{                                      \
		PART_SOCKET, "S", "socket", 14 \
	}
#define DIE                               \
	{                                 \
		PART_DIE, "-D", "die", 14 \
	}

static const struct name_part name_parts[][5] = {
	[AGGREGATE_CORE] = { SOCKET, DIE, { PART_CORE, "-C", "core", 32 } },
	[AGGREGATE_CLUSTER] = { SOCKET, DIE, { PART_CLUSTER, "-CLS", "cluster", 32 } },
	[AGGREGATE_CACHE] = { SOCKET,
			      DIE,
			      { PART_CACHE_LEVEL, "-L", "cache of that level", 4 },
			      { PART_CACHE, "-ID", "cache", 32 } },
	[AGGREGATE_DIE] = { SOCKET, DIE },
	[AGGREGATE_SOCKET] = { SOCKET },
	[AGGREGATE_NODE] = { { PART_NODE, "N", "node", 32 } },
};

static struct error *scope_in_topology(struct count_scope *scope, enum aggregation aggregation,
				       struct cpu_topology *topology, int cpu)
{
	const struct cpu_location *location = cpu_topology__at(topology, cpu);
	STRBUF(name);

	for (const struct name_part *part = name_parts[aggregation]; part->prefix; part++) {
		s64 id = location->ids[part->part];

		if (id == NO_NUMBER)
			return error__new("%s does not give CPU %d a %s", topology->origin, cpu,
					  part->noun);
		id = MAX(id, 0);
		scope->key = scope->key << part->bits ^ (u64)id;
		strbuf__addf(&name, "%s%lld", part->prefix, id);
	}
	scope->name = strbuf__detach(&name);
	return NULL;
}

static struct error *find_scope(struct count_scope *scope, enum aggregation aggregation,
				struct cpu_topology *topology, int cpu,
				const struct mapped_thread *thread)
{
	if (aggregation == AGGREGATE_ALL) {
		scope->name = xstrdup("");
	} else if (aggregation == AGGREGATE_THREAD) {
		autofree char *name = text_printable(thread->name);

		*scope = (struct count_scope){ (u64)thread->tid,
					       xasprintf("%s-%d", name, thread->tid) };
	} else if (aggregation == AGGREGATE_CPU) {
		*scope = (struct count_scope){ (u64)cpu, xasprintf("%d", cpu) };
	} else {
		return scope_in_topology(scope, aggregation, topology, cpu);
	}
	return NULL;
}

struct error *scopes__find(scope_list *scopes, const struct counter_slots *slots,
			   enum aggregation aggregation, struct cpu_topology *topology)
{
	vec_for_each(cpu, &slots->cpus) {
		vec_for_each(thread, &slots->threads) {
			struct count_scope scope = { 0 };

			TRY(find_scope(&scope, aggregation, topology, *cpu, thread));
			vec_push(scopes, scope);
		}
	}
	return NULL;
}

void counter_slots__take(struct counter_slots *slots, const struct counters *counters,
			 bool with_names)
{
	const struct target *target = counters->target;

	for (size_t cpu = 0; cpu < counters->nr_cpus; cpu++)
		vec_push(&slots->cpus, counters__cpu(counters, cpu * target->threads.len));
	vec_for_each(thread, &target->threads) {
		autofree char *comm =
			with_names ? file_read_value("/proc/%d/comm", thread->tid) : NULL;

		vec_push(&slots->threads, { .tid = thread->tid });
		snprintf(vec_last(&slots->threads).name, THREAD_NAME_SIZE, "%s", comm ?: "");
	}
	vec_for_each(fd, &counters->fds)
		vec_push(&slots->is_open, *fd >= 0);
}

void counter_slots__free(struct counter_slots *slots)
{
	vec_free(&slots->cpus);
	vec_free(&slots->threads);
	vec_free(&slots->is_open);
}

void scopes__free(scope_list *scopes)
{
	vec_for_each(scope, scopes)
		free(scope->name);
	vec_free(scopes);
}
