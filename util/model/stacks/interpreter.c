#include "model/stacks/interpreter.h"

#include "base/text.h"
#include "format/abi/runtime-frames.h"

/* Under -X perf each of Python's frames has one of these too. */
#define TRAMPOLINE_PREFIX "py::"

static bool has_runtime_frames(const struct sample *sample)
{
	for (size_t i = 0; i < sample->callchain_length; i++) {
		if (runtime_of_address(sample->callchain[i]) < MOST_RUNTIMES)
			return true;
	}
	return false;
}

static bool is_interpreter(struct resolver *resolver, const struct thread_snapshot *thread, u64 ip)
{
	const struct map *map = resolver__map(resolver, thread->space, ip);
	const struct symbol *symbol;

	if (!map || map->dso->language != thread->language)
		return false;
	if (map->dso->kind != DSO_JIT)
		return true;
	symbol = dso__find_symbol(map->dso, map__dso_address(map, ip));
	return symbol && str_starts_with(symbol->name, TRAMPOLINE_PREFIX);
}

void sample__hide_interpreter(struct sample *sample, struct resolver *resolver,
			      const struct thread_snapshot *thread, u64_vec *storage)
{
	size_t leaf = 0;

	if (!language__facts(thread->language)->is_hidden || !has_runtime_frames(sample))
		return;
	storage->len = 0;
	vec_reserve(storage, sample->callchain_length);
	for (size_t i = 0; i < sample->callchain_length; i++) {
		u64 ip = sample->callchain[i];

		if (!leaf || !is_interpreter(resolver, thread, ip))
			storage->items[storage->len++] = ip;
		if (ip == PERF_CONTEXT_USER)
			leaf = storage->len;
	}
	if (sample->cpumode == PERF_RECORD_MISC_USER && leaf && leaf < storage->len)
		sample->ip = storage->items[leaf];
	sample->callchain = storage->items;
	sample->callchain_length = storage->len;
}
