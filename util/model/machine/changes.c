#include "model/machine/changes.h"

#include "base/text.h"
#include "model/machine/mappings.h"

static void apply_ksymbol(struct machine *machine, const struct ksymbol_record *ksymbol)
{
	const struct span *span = space__find(machine->host.space, ksymbol->start);

	if (!(ksymbol->flags & KSYMBOL_UNREGISTER))
		machine__map_kernel_code(machine, ksymbol);
	else if (span && span->map->dso->kind == DSO_KERNEL_CODE)
		space__map(&machine->host.space, span->start, span->end, NULL,
			   &machine->latest_version);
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

static void apply_arguments(struct thread_table *threads, const struct lines_record *arguments)
{
	const struct thread *leader = threads__get(threads, arguments->pid, arguments->pid);

	programs__describe(&threads->programs, leader->process->program,
			   comms__name(&threads->comms, leader->comm), arguments->lines);
}

bool machine__apply(struct machine *machine, const struct record_header *record)
{
	struct thread_table *threads = &machine->threads;
	struct function_record function;
	struct lines_record arguments;
	struct ksymbol_record ksymbol;
	struct mmap_record mmap;
	struct comm_record comm;
	struct task_record task;
	struct thread *thread;

	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if (!record__decode_mmap(record, &mmap))
			return false;
		machine__map(machine, record__cpumode(record), &mmap);
		return true;
	case PERF_RECORD_COMM:
		if (!record__decode_comm(record, &comm))
			return false;
		/* An exec keeps the old maps: until it returns, samples have the old stack. */
		thread = threads__get(threads, comm.pid, comm.tid);
		threads__rename(threads, thread, comm.name);
		if (comm.is_exec)
			threads__exec(threads, thread);
		return true;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		if (!record__decode_task(record, &task))
			return false;
		if (record->type == PERF_RECORD_FORK)
			threads__fork(threads, &task, !(record->misc & PERF_RECORD_MISC_FORK_EXEC));
		else
			threads__exit(threads, task.tid);
		return true;
	case PERF_RECORD_KSYMBOL:
		if (record__decode_function(record, &function)) {
			machine__name_function(machine, &function);
			return true;
		}
		if (!record__decode_ksymbol(record, &ksymbol))
			return false;
		apply_ksymbol(machine, &ksymbol);
		return true;
	case PERF_RECORD_BPF_EVENT:
		if (record__decode_arguments(record, &arguments))
			apply_arguments(threads, &arguments);
		return true;
	case PERF_RECORD_CGROUP:
		return apply_cgroup(machine, record);
	default:
		return true;
	}
}
