#include "model/machine/changes.h"

#include "base/text.h"
#include "model/machine/mappings.h"

#define KSYMBOL_UNREGISTER 1

static bool apply_mmap(struct machine *machine, const struct record_header *record)
{
	struct mmap_record mmap;

	if (!record__decode_mmap(record, &mmap))
		return false;
	machine__map(machine, record__cpumode(record), &mmap);
	return true;
}

/* An exec keeps the old maps: until it returns, samples still have the old program's stack. */
static bool apply_comm(struct machine *machine, const struct record_header *record)
{
	struct comm_record comm;

	if (!record__decode_comm(record, &comm))
		return false;
	threads__rename(&machine->threads, threads__get(&machine->threads, comm.pid, comm.tid),
			comm.name);
	return true;
}

static bool apply_task(struct machine *machine, const struct record_header *record)
{
	struct task_record task;

	if (!record__decode_task(record, &task))
		return false;
	if (record->type == PERF_RECORD_FORK)
		threads__fork(&machine->threads, &task,
			      !(record->misc & PERF_RECORD_MISC_FORK_EXEC));
	else
		threads__exit(&machine->threads, task.tid);
	return true;
}

static bool apply_ksymbol(struct machine *machine, const struct record_header *record)
{
	struct ksymbol_record ksymbol;
	const struct span *span;

	if (!record__decode_ksymbol(record, &ksymbol))
		return false;
	span = space__find(machine->host.space, ksymbol.start);
	if (!(ksymbol.flags & KSYMBOL_UNREGISTER))
		machine__map_kernel_code(machine, &ksymbol);
	else if (span && span->map->dso->kind == DSO_KERNEL_CODE)
		space__map(&machine->host.space, span->start, span->end, NULL,
			   &machine->latest_version);
	return true;
}

static bool apply_cgroup(struct machine *machine, const struct record_header *record)
{
	struct cursor body = record__body(record);
	u64 id = cursor__u64(&body);
	autofree char *path = text_printable(cursor__cstring(&body));

	hashmap__put(&machine->cgroup_name_by_id, id, 0,
		     intern__add_str(&machine->cgroup_names, path));
	return !body.failed;
}

bool machine__apply(struct machine *machine, const struct record_header *record)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return apply_mmap(machine, record);
	case PERF_RECORD_COMM:
		return apply_comm(machine, record);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return apply_task(machine, record);
	case PERF_RECORD_KSYMBOL:
		return apply_ksymbol(machine, record);
	case PERF_RECORD_CGROUP:
		return apply_cgroup(machine, record);
	default:
		return true;
	}
}
