#include "model/machine/machine.h"

#include "base/text.h"
#include "model/machine/jit.h"
#include "model/machine/source-lines.h"

#define KSYMBOL_UNREGISTER 1
#define TRUNCATED "[truncated]"

void machine__init(struct machine *machine, const struct symbol_options *options)
{
	*machine = (struct machine){
		.options = options,
		.next_change = ~0ULL,
		.stacks.trusts_hash = true,
		.pool = pool__new(pool__default_workers()),
		.host.space = space__new(),
		.guest.space = space__new(),
		.truncated = { .name = TRUNCATED,
			       .name_length = sizeof(TRUNCATED) - 1,
			       .start = ~0ULL,
			       .end = ~0ULL },
	};
	machine->truncated.dso =
		dso__new(DSO_MEMORY, "[unknown]", "[unknown]", options, machine->pool);
}

void machine__forget_frames(struct machine *machine)
{
	source_lines__forget_frames(machine->lines);
	vec_free(&machine->frames);
	hashmap__free(&machine->frame_by_address);
	intern__free(&machine->stacks);
	hashmap__free(&machine->stack_by_raw_chain);
	hashmap__free(&machine->first_stack_of_chain);
	free(steal(machine->callers));
}

void machine__set_architecture(struct machine *machine, const char *name)
{
	machine->isa = isa__of_machine(name, false);
	machine->isa_of_32_bit = isa__of_machine(name, true);
}

void machine__free(struct machine *machine)
{
	pool__free(machine->pool);
	name_survey__free(&machine->names);
	machine__free_jit(machine);
	machine__forget_frames(machine);
	source_lines__free(machine->lines);
	dso__free(machine->truncated.dso);
	threads__free(&machine->threads);
	space__release(machine->host.space);
	space__release(machine->guest.space);
	vec_for_each(dso, &machine->dsos)
		dso__free(*dso);
	vec_free(&machine->dsos);
	intern__free(&machine->dso_keys);
	strbuf__free(&machine->dso_key);
	intern__free(&machine->listed_paths);
	vec_free(&machine->listed_ids);
	vec_free(&machine->maps);
	vec_free(&machine->spare_maps);
	intern__free(&machine->map_keys);
	arena__free(&machine->storage);
	hashmap__free(&machine->cgroup_name_by_id);
	intern__free(&machine->cgroup_names);
	vec_free(&machine->scratch);
}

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
			   ++machine->latest_version);
	return true;
}

static bool apply_cgroup(struct machine *machine, const struct record_header *record)
{
	struct cursor body = record__body(record);
	u64 id = cursor__u64(&body);
	const char *path = cursor__cstring(&body);
	STRBUF(printable);

	text_add_printable(&printable, path, strlen(path));
	hashmap__put(&machine->cgroup_name_by_id, id, 0,
		     intern__add_str(&machine->cgroup_names, strbuf__str(&printable)));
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

const char *machine__cgroup_name(const struct machine *machine, u64 id)
{
	u32 name = hashmap__get(&machine->cgroup_name_by_id, id, 0);

	return name == NO_ID ? NULL : intern__bytes(&machine->cgroup_names, name);
}

char cpumode__level(u8 cpumode)
{
	switch (cpumode) {
	case PERF_RECORD_MISC_KERNEL:
		return 'k';
	case PERF_RECORD_MISC_USER:
		return '.';
	case PERF_RECORD_MISC_GUEST_KERNEL:
		return 'g';
	case PERF_RECORD_MISC_GUEST_USER:
		return 'u';
	default:
		return 'H';
	}
}
