#include "model/machine/machine.h"

#include "arch/isa.h"

void machine__init(struct machine *machine, struct dso_store *store,
		   const struct symbol_options *options, const char *architecture)
{
	*machine = (struct machine){ .options = dso_store__keep_options(store, options),
				     .store = store,
				     .isa = isa__of_machine(architecture, false),
				     .isa_of_32_bit = isa__of_machine(architecture, true),
				     .next_change = ~0ULL,
				     .host.space = space__new(),
				     .guest.space = space__new() };
}

void machine__begin_piece(struct machine *machine, const struct symbol_options *options,
			  bool continues)
{
	machine->options = options;
	machine->piece++;
	machine->nr_earlier_maps = machine->maps.len;
	machine->listed_ids.len = machine->jit_streams.len = 0;
	intern__free(&machine->listed_paths);
	hashmap__free(&machine->jitdump_pids);
	if (continues)
		return;
	threads__forget_all(&machine->threads);
	space__map(&machine->host.space, 0, ~0ULL, NULL, &machine->latest_version);
	machine->host.image = NULL;
	memset(machine->runtime_dsos, 0, sizeof(machine->runtime_dsos));
}

void machine__free(struct machine *machine)
{
	threads__free(&machine->threads);
	space__release(machine->host.space);
	space__release(machine->guest.space);
	vec_free(&machine->jit_streams);
	hashmap__free(&machine->jitdump_pids);
	hashmap__free(&machine->jit_function_by_name);
	strbuf__free(&machine->dso_key);
	intern__free(&machine->listed_paths);
	vec_free(&machine->listed_ids);
	vec_free(&machine->maps);
	vec_free(&machine->spare_maps);
	intern__free(&machine->map_keys);
	arena__free(&machine->storage);
	hashmap__free(&machine->cgroup_name_by_id);
	intern__free(&machine->cgroup_names);
}

struct thread_snapshot machine__snapshot(struct machine *machine, const struct thread *thread)
{
	const struct thread *leader =
		thread->pid == thread->tid ? thread : threads__find(&machine->threads, thread->pid);

	machine->nr_published_dsos = machine->store->dsos.len;
	return (struct thread_snapshot){
		.pid = thread->pid,
		.tid = thread->tid,
		.comm = thread->comm,
		.process_comm = leader && leader->is_named ? leader->comm : thread->comm,
		.name = comms__name(&machine->threads.comms, thread->comm),
		.space = thread->process->space,
		.host = machine->host,
		.guest = machine->guest,
		.language = thread->process->language,
		.program = thread->process->program,
		.parallelism =
			MAX(MIN(machine->threads.nr_on_cpu, machine->nr_cpus ?: UINT32_MAX), 1),
	};
}

void thread_snapshot__hold(struct thread_snapshot *snapshot)
{
	space__share(snapshot->space);
	space__share(snapshot->host.space);
	space__share(snapshot->guest.space);
}

void thread_snapshot__release(struct thread_snapshot *snapshot)
{
	space__release(snapshot->space);
	space__release(snapshot->host.space);
	space__release(snapshot->guest.space);
}

u32 machine__map_id(struct machine *machine, const struct map *map)
{
	u64 key[] = { map->start,	    map->end,
		      map->offset_at_start, pack_ids(map->shared.device, map->dso->id),
		      map->shared.inode,    map->shared.offset_at_start };

	return intern__add(&machine->map_keys, key, sizeof(key));
}

const struct map *machine__keep_map(struct machine *machine, const struct map *map)
{
	u32 id = machine__map_id(machine, map);

	if (id == machine->maps.len) {
		struct map *kept = machine->spare_maps.len ?
					   machine->spare_maps.items[--machine->spare_maps.len] :
					   arena__alloc(&machine->storage, sizeof(*kept));

		*kept = *map;
		kept->id = id;
		vec_push(&machine->maps, kept);
	}
	return machine->maps.items[id];
}

const struct map *machine__add_map(struct machine *machine, struct address_space **space, u64 start,
				   u64 length, u64 offset_at_start, struct dso *dso)
{
	return machine__add_shared_map(machine, space, start, length, offset_at_start, dso,
				       (struct shared_memory){ 0 });
}

const struct map *machine__add_shared_map(struct machine *machine, struct address_space **space,
					  u64 start, u64 length, u64 offset_at_start,
					  struct dso *dso, struct shared_memory shared)
{
	u64 end = start + length < start ? ~0ULL : start + length;
	const struct map *map = machine__keep_map(
		machine, &(struct map){ start, end, offset_at_start, dso, 0, shared });
	const struct span *present = space__find(*space, start);

	/* A JIT keeps mapping the same memory, and each new version empties the caches. */
	if (!present || present->map != map || present->end != end)
		space__map(space, start, end, map, &machine->latest_version);
	return map;
}

const char *machine__cgroup_name(const struct machine *machine, u64 id)
{
	u32 name = hashmap__get(&machine->cgroup_name_by_id, id, 0);

	return name == NO_ID ? NULL : intern__bytes(&machine->cgroup_names, name);
}

char cpumode__level(u8 cpumode)
{
	static const char letters[] = { [PERF_RECORD_MISC_KERNEL] = 'k',
					[PERF_RECORD_MISC_USER] = '.',
					[PERF_RECORD_MISC_GUEST_KERNEL] = 'g',
					[PERF_RECORD_MISC_GUEST_USER] = 'u' };

	return cpumode < sizeof(letters) && letters[cpumode] ? letters[cpumode] : 'H';
}
