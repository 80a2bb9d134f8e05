#include "model/machine/jit.h"

#include "binary/symbol/dso-lookup.h"

/* A JIT that has listed so many functions without unwind data is taken to write none. */
#define MOST_LOADS_WITHOUT_DATA 1000

/* Those from @first on, and any before it that are still in the queue. */
static void queue_loads(struct machine *machine, struct dso *dso, size_t first)
{
	hashmap__put(&machine->jitdump_pids, (u32)dso->pid, 0, 0);
	vec_for_each(stream, &machine->jit_streams) {
		if (stream->dso == dso) {
			first = stream->taken;
			*stream = machine->jit_streams.items[--machine->jit_streams.len];
			break;
		}
	}
	if (first < dso->jitdump->loads.len) {
		vec_push(&machine->jit_streams, { dso, first });
		machine->next_change = 0;
	}
}

void machine__follow_jitdump(struct machine *machine, struct dso *dso)
{
	struct error *error = dso__open_jitdump(dso);

	if (error) {
		if (machine->wants_symbols)
			dso__warn(dso, steal(error));
		error__free(error);
		return;
	}
	queue_loads(machine, dso, 0);
}

static void reread_jitdump(struct machine *machine, struct dso *dso)
{
	size_t known = dso->jitdump ? dso->jitdump->loads.len : 0;

	if (dso->kind == DSO_JIT && jitdump__is_path(dso->path) && dso__follow_jitdump(dso))
		queue_loads(machine, dso, known);
}

void machine__reread_jitdumps(struct machine *machine)
{
	vec_for_each(dso, &machine->store->dsos)
		reread_jitdump(machine, *dso);
}

static bool may_gain_unwind_data(const struct machine *machine, const struct dso *dso)
{
	const struct thread *jit = dso->jitdump ? threads__find(&machine->threads, dso->pid) : NULL;

	/* V8's code keeps frame pointers, and its file is very large. */
	return jit && !jit->exit_number && !dso->jitdump->is_by_v8 &&
	       (dso->jitdump->has_unwind_data || dso->jitdump->loads.len < MOST_LOADS_WITHOUT_DATA);
}

void machine__reread_unwind_data(struct machine *machine)
{
	for (size_t i = 0; machine->jitdump_pids.len && i < machine->store->dsos.len; i++) {
		if (may_gain_unwind_data(machine, machine->store->dsos.items[i]))
			reread_jitdump(machine, machine->store->dsos.items[i]);
	}
}

bool machine__has_jitdump(const struct machine *machine, s32 pid)
{
	return hashmap__get(&machine->jitdump_pids, (u32)pid, 0) != NO_ID;
}

const struct jit_load *machine__take_jit_load(struct machine *machine, struct dso **dso)
{
	u64 next_change = ~0ULL;

	for (size_t i = 0; i < machine->jit_streams.len; i++) {
		struct jit_stream *stream = &machine->jit_streams.items[i];
		const struct jitdump *dump = stream->dso->jitdump;
		const struct jit_load *load = &dump->loads.items[stream->taken];

		/* Where samples have no times, all the code is there from the start. */
		if (load->time > machine->now && machine->now) {
			next_change = MIN(next_change, load->time);
			continue;
		}
		*dso = stream->dso;
		if (++stream->taken == dump->loads.len)
			*stream = machine->jit_streams.items[--machine->jit_streams.len];
		return load;
	}
	machine->next_change = next_change;
	return NULL;
}

void machine__advance(struct machine *machine)
{
	const struct jit_load *load;
	struct dso *dso;

	while ((load = machine__take_jit_load(machine, &dso))) {
		struct thread *thread = threads__find(&machine->threads, dso->pid);

		if (thread)
			machine__add_map(machine, &thread->process->space, load->address,
					 load->size, load->code_offset, dso);
	}
}

void machine__map_around_jit_code(struct machine *machine, struct thread *thread, u64 start,
				  u64 length, struct dso *dso)
{
	struct address_space **space = &thread->process->space;
	u64 end = start + length < start ? ~0ULL : start + length;
	bool has_functions = machine->jitdump_pids.len || machine->has_recorded_names;
	autovec VEC(struct span) gaps = { 0 };

	space__for_each_in(span, *space, start, has_functions ? end : 0) {
		const struct dso *below = span->map->dso;

		if (below != dso && !below->jitdump && !below->has_recorded_names)
			continue;
		if (span->start > start)
			vec_push(&gaps, { start, span->start, NULL });
		start = span->end;
	}
	if (start < end)
		vec_push(&gaps, { start, end, NULL });
	vec_for_each(gap, &gaps)
		machine__add_map(machine, space, gap->start, gap->end - gap->start, gap->start,
				 dso);
}

void machine__keep_jitdumps(struct machine *machine, const bool *is_kept)
{
	size_t count = 0;

	vec_for_each(stream, &machine->jit_streams) {
		if (is_kept[stream->dso->id])
			machine->jit_streams.items[count++] = *stream;
	}
	machine->jit_streams.len = count;
	hashmap__free(&machine->jitdump_pids);
	vec_for_each(dso, &machine->store->dsos) {
		if (is_kept[(*dso)->id] && (*dso)->jitdump)
			hashmap__put(&machine->jitdump_pids, (u32)(*dso)->pid, 0, 0);
	}
}
