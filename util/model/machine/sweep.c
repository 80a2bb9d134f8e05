#include "model/machine/sweep.h"

#include "base/file.h"
#include "binary/symbol/process-files.h"
#include "model/machine/jit.h"
#include "model/machine/mappings.h"
#include "model/machine/source-lines.h"

size_t machine__size(const struct machine *machine)
{
	return machine->maps.len + machine->dsos.len + machine->threads.name_of_comm.len +
	       machine->frames.len + machine->stack_by_raw_chain.len;
}

static void mark_map(bool *is_used, const struct map *map)
{
	if (map)
		is_used[map->id] = true;
}

static void mark_space(bool *is_used, const struct address_space *space)
{
	vec_for_each(span, &space->spans)
		mark_map(is_used, span->map);
}

static void mark_maps(const struct machine *machine, const space_list *also_in_use, bool *is_used)
{
	struct hashmap seen_versions = { 0 };

	mark_space(is_used, machine->host.space);
	mark_space(is_used, machine->guest.space);
	mark_map(is_used, machine->host.image);
	mark_map(is_used, machine->guest.image);
	vec_for_each(space, also_in_use)
		mark_space(is_used, *space);
	vec_for_each(frame, &machine->frames)
		mark_map(is_used, frame->map);
	vec_for_each(thread, &machine->threads.slots) {
		const struct address_space *space = *thread ? (*thread)->process->space : NULL;

		if (space && hashmap__get(&seen_versions, space->version, 0) == NO_ID) {
			hashmap__put(&seen_versions, space->version, 0, 0);
			mark_space(is_used, space);
		}
	}
	hashmap__free(&seen_versions);
}

/* Also closes what was opened of it. */
static void free_dso(struct machine *machine, struct dso *dso)
{
	if (dso->requested)
		pool__wait(machine->pool, &dso->loading);
	if (machine->lines && dso->id < machine->lines->by_dso.len) {
		source_index__close(machine->lines->by_dso.items[dso->id].index);
		machine->lines->by_dso.items[dso->id] = (struct dso_source){ 0 };
	}
	dso__free(dso);
}

/* Closes the gaps in a vector that goes by the ids of DSOs, and may be shorter than their list. */
#define keep_by_dso(vec, is_kept)                                         \
	do {                                                              \
		size_t kept_ = 0;                                         \
		for (size_t i_ = 0; i_ < (vec)->len; i_++) {              \
			if ((is_kept)[i_])                                \
				(vec)->items[kept_++] = (vec)->items[i_]; \
		}                                                         \
		(vec)->len = kept_;                                       \
	} while (0)

static void sweep_dsos(struct machine *machine, const bool *is_used)
{
	struct intern_table keys = { 0 };

	machine__keep_jitdumps(machine, is_used);
	for (u32 id = 0; id < machine->dsos.len; id++) {
		if (is_used[id])
			machine->dsos.items[id]->id =
				intern__add(&keys, intern__bytes(&machine->dso_keys, id),
					    intern__size(&machine->dso_keys, id));
		else
			free_dso(machine, machine->dsos.items[id]);
	}
	intern__free(&machine->dso_keys);
	machine->dso_keys = keys;
	keep_by_dso(&machine->dsos, is_used);
	if (machine->lines)
		keep_by_dso(&machine->lines->by_dso, is_used);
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

void machine__sweep(struct machine *machine, const space_list *also_in_use)
{
	autofree bool *is_map_used = xcalloc(machine->maps.len + 1, sizeof(bool));
	autofree bool *is_dso_used = xcalloc(machine->dsos.len + 1, sizeof(bool));

	mark_maps(machine, also_in_use, is_map_used);
	vec_for_each(map, &machine->maps)
		is_dso_used[(*map)->dso->id] |= is_map_used[(*map)->id];
	sweep_dsos(machine, is_dso_used);
	sweep_maps(machine, is_map_used);
	threads__forget_names(&machine->threads);
	/* These caches go by the old ids of maps. */
	hashmap__free(&machine->frame_by_address);
	if (machine->lines)
		hashmap__free(&machine->lines->symbol_by_name);
}

static bool is_stale_jit_map(const struct dso *dso)
{
	autoclose int private_tmp = -1;
	autoclose int fd = -1;
	struct stat status;

	if (dso->kind != DSO_JIT || dso->jitdump || !dso->ready || dso->options->symfs)
		return false;
	private_tmp = process__open_private_tmp(dso->pid);
	fd = jit_map__open(private_tmp, private_tmp < 0 ? dso->pid : process__inner_pid(dso->pid));
	return fd >= 0 && fstat(fd, &status) == 0 && (size_t)status.st_size != dso->listing.len;
}

bool machine__has_stale_jit_maps(const struct machine *machine)
{
	vec_for_each(dso, &machine->dsos) {
		if (is_stale_jit_map(*dso))
			return true;
	}
	return false;
}

void machine__renew_jit_maps(struct machine *machine)
{
	vec_for_each(slot, &machine->dsos) {
		struct dso *stale = *slot, *fresh;

		if (!is_stale_jit_map(stale))
			continue;
		*slot = fresh = dso__new(DSO_JIT, stale->path, stale->short_name, machine->options,
					 machine->pool);
		fresh->id = stale->id;
		fresh->pid = stale->pid;
		fresh->nr_warnings = stale->nr_warnings;
		fresh->warned_of_reuse = stale->warned_of_reuse;
		fresh->is_named_elsewhere = stale->is_named_elsewhere;
		vec_for_each(map, &machine->maps) {
			if ((*map)->dso == stale)
				(*map)->dso = fresh;
		}
		free_dso(machine, stale);
	}
}
