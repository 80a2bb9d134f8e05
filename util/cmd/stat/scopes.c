#include "cmd/stat/scopes.h"

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"

#define ID_BITS 20

static u64 node_of(int cpu)
{
	__cleanup(str_vec__free) str_vec names = { 0 };
	autofree char *folder = xasprintf("%s/devices/system/cpu/cpu%d", sysfs_root(), cpu);
	u64 node = 0; /* a kernel without NUMA lists none */

	(void)directory_list(folder, &names);
	vec_for_each(name, &names) {
		if (str_starts_with(*name, "node"))
			parse_u64(*name + strlen("node"), &node);
	}
	return node;
}

static struct error *scope_in_topology(struct count_scope *scope, int cpu,
				       enum aggregation aggregation)
{
	static const struct {
		const char *prefix, *file;
		enum aggregation aggregation;
	} levels[] = {
		{ "S", "physical_package_id", AGGREGATE_SOCKET },
		{ "-D", "die_id", AGGREGATE_DIE },
		{ "-C", "core_id", AGGREGATE_CORE },
	};
	STRBUF(name);

	for (size_t i = 0; i < ARRAY_SIZE(levels); i++) {
		/* Dies are unknown before Linux 5.3, and on most architectures. */
		s64 id = file_read_number(levels[i].aggregation == AGGREGATE_DIE ? 0 : NO_NUMBER,
					  "%s/devices/system/cpu/cpu%d/topology/%s", sysfs_root(),
					  cpu, levels[i].file);

		if (id == NO_NUMBER)
			return error__new("cannot read the %s of CPU %d from %s", levels[i].file,
					  cpu, sysfs_root());
		id = MAX(id, 0);
		scope->key = scope->key << ID_BITS | (u64)id;
		strbuf__addf(&name, "%s%lld", levels[i].prefix, id);
		if (levels[i].aggregation == aggregation)
			break;
	}
	scope->name = strbuf__detach(&name);
	return NULL;
}

static char *thread_name(int tid)
{
	autofree char *comm = file_read_value("/proc/%d/comm", tid);
	autofree char *name = text_printable(comm ?: "");

	return xasprintf("%s-%d", name, tid);
}

static struct error *find_scope(struct count_scope *scope, int cpu, int tid,
				enum aggregation aggregation)
{
	switch (aggregation) {
	case AGGREGATE_ALL:
		scope->name = xstrdup("");
		return NULL;
	case AGGREGATE_THREAD:
		*scope = (struct count_scope){ (u64)tid, thread_name(tid) };
		return NULL;
	case AGGREGATE_CPU:
		*scope = (struct count_scope){ (u64)cpu, xasprintf("%d", cpu) };
		return NULL;
	case AGGREGATE_NODE:
		scope->key = node_of(cpu);
		scope->name = xasprintf("N%llu", scope->key);
		return NULL;
	default:
		return scope_in_topology(scope, cpu, aggregation);
	}
}

struct error *scopes__find(scope_list *scopes, const struct counters *counters,
			   enum aggregation aggregation)
{
	for (size_t slot = 0; slot < counters__per_event(counters); slot++) {
		struct count_scope scope = { 0 };

		TRY(find_scope(&scope, counters__cpu(counters, slot),
			       counters__thread(counters, slot)->tid, aggregation));
		vec_push(scopes, scope);
	}
	return NULL;
}

void scopes__free(scope_list *scopes)
{
	vec_for_each(scope, scopes)
		free(scope->name);
	vec_free(scopes);
}
