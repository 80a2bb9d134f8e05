#include "model/machine/sweep.h"

#include "base/file.h"
#include "base/process.h"
#include "model/machine/jit.h"

size_t machine__size(const struct machine *machine)
{
	return machine->maps.len + machine->store->dsos.len +
	       machine->threads.comms.name_of_comm.len;
}

static void mark_map(bool *is_used, const struct map *map)
{
	if (map)
		is_used[map->id] = true;
}

static void mark_space(bool *is_used, const struct address_space *space)
{
	space__for_each_in(span, space, 0, ~0ULL)
		mark_map(is_used, span->map);
}

static void mark_maps(const struct machine *machine, bool *is_used)
{
	__cleanup(hashmap__free) struct hashmap seen = { 0 };

	mark_space(is_used, machine->host.space);
	mark_space(is_used, machine->guest.space);
	mark_map(is_used, machine->host.image);
	mark_map(is_used, machine->guest.image);
	vec_for_each(thread, &machine->threads.slots) {
		const struct address_space *space = (*thread)->process->space;
		size_t known = seen.len;

		if (hashmap__add(&seen, (uintptr_t)space, 0, known) == known)
			mark_space(is_used, space);
	}
}

static void sweep_maps(struct machine *machine, const bool *is_used)
{
	size_t kept = 0;

	intern__free(&machine->map_keys);
	for (size_t id = 0; id < machine->maps.len; id++) {
		struct map *map = machine->maps.items[id];

		if (!is_used[id]) {
			vec_push(&machine->spare_maps, map);
			continue;
		}
		map->id = machine__map_id(machine, map);
		machine->maps.items[kept++] = map;
	}
	machine->maps.len = kept;
}

void machine__sweep(struct machine *machine, bool *is_map_used)
{
	autofree bool *is_dso_used = xcalloc(machine->store->dsos.len, sizeof(bool));

	mark_maps(machine, is_map_used);
	vec_for_each(map, &machine->maps)
		is_dso_used[(*map)->dso->id] |= is_map_used[(*map)->id];
	/* A running JIT may not have listed any code yet. */
	vec_for_each(dso, &machine->store->dsos) {
		const struct thread *jit =
			(*dso)->jitdump ? threads__find(&machine->threads, (*dso)->pid) : NULL;

		is_dso_used[(*dso)->id] |= jit && !jit->exit_number;
	}
	/* A function is named once, for all processes to come. */
	for (size_t i = 0; i < MOST_RUNTIMES; i++) {
		if (machine->runtime_dsos[i])
			is_dso_used[machine->runtime_dsos[i]->id] = true;
	}
	machine__keep_jitdumps(machine, is_dso_used);
	dso_store__keep_only(machine->store, is_dso_used);
	machine->nr_published_dsos = machine->store->dsos.len;
	sweep_maps(machine, is_map_used);
}

static bool is_stale_jit_map(const struct dso *dso)
{
	autoclose int fd = -1;
	struct stat status;

	if (!dso__has_jit_map(dso) || !dso->is_ready || dso->options->symfs)
		return false;
	fd = jit_map__open_of(dso->pid);
	return fd >= 0 && fstat(fd, &status) == 0 && (size_t)status.st_size != dso->listing.len;
}

bool machine__renew_jit_maps(struct machine *machine)
{
	bool renewed = false;

	vec_for_each(dso, &machine->store->dsos) {
		if (is_stale_jit_map(*dso)) {
			dso_store__unload(machine->store, *dso);
			renewed = true;
		}
	}
	return renewed;
}
