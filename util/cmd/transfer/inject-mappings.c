#include "cmd/transfer/inject-mappings.h"

#include <sys/mman.h>

#include "base/file.h"
#include "binary/symbol/languages.h"
#include "format/abi/wait-cause.h"

/* The record that mappings are written before. They get its time, so that they stay before it. */
struct occasion {
	struct mapping_holder *holder;
	const struct evsel *evsel;
	struct sample sample;
	struct strbuf *out;
};

/* The pointer lasts until the next call. */
static held_mappings *held_by(struct mapping_holder *holder, s32 pid)
{
	u32 index = hashmap__add(&holder->index_by_pid, (u32)pid, 0, holder->processes.len);

	vec_extend_to(&holder->processes, index + 1UL, 0);
	return &holder->processes.items[index];
}

static u64 end_of(const struct mmap_record *mmap)
{
	return mmap->start + mmap->length;
}

static size_t first_ending_after(const held_mappings *held, u64 address)
{
	size_t low = 0, high = held->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (end_of(held->items[middle]) > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

static void forget(held_mappings *held, size_t index)
{
	memmove(held->items + index, held->items + index + 1,
		(--held->len - index) * vec_item_size(held));
}

static void write_mapping(const struct occasion *occasion, s32 pid, struct mmap_record mmap)
{
	struct sample id = occasion->sample;
	u16 misc = PERF_RECORD_MISC_USER |
		   (mmap.protection & PROT_EXEC ? 0 : PERF_RECORD_MISC_MMAP_DATA);
	size_t start;

	/* It may be inherited, and the thread that mapped it may be gone. */
	mmap.tid = id.tid = id.pid == pid ? id.tid : pid;
	mmap.pid = id.pid = pid;
	start = record__begin_mmap(occasion->out, PERF_RECORD_MMAP2, misc, &mmap);
	sample_layout__add_trailer(&occasion->evsel->layout, &id, occasion->out);
	record__end(occasion->out, start);
}

/* Writes those that have an address from @first to @last. */
static void release(const struct occasion *occasion, s32 pid, u64 first, u64 last)
{
	held_mappings *held = held_by(occasion->holder, pid);
	size_t index = first_ending_after(held, first);

	while (index < held->len && held->items[index]->start <= last) {
		write_mapping(occasion, pid, *held->items[index]);
		forget(held, index);
	}
}

static void release_chain(const struct occasion *occasion, s32 pid, const unaligned_u64 *chain,
			  u64 length)
{
	/* A return address may lie just past the mapping of its call. */
	for (u64 i = 0; i < length; i++)
		release(occasion, pid, chain[i] - !!chain[i], chain[i]);
}

static void release_for_sample(const struct occasion *occasion)
{
	const struct sample *sample = &occasion->sample;
	const struct sample_details *details = sample->details;

	/* Unwinding may come to any, and a variable in .bss is named by the mappings below it. */
	if (details->user_stack || sample->addr)
		release(occasion, sample->pid, 0, ~0ULL);
	release(occasion, sample->pid, sample->ip, sample->ip);
	release_chain(occasion, sample->pid, sample->callchain, sample->callchain_length);
	for (u64 i = 0; i < details->nr_branches; i++) {
		release(occasion, sample->pid, details->branches[i].from,
			details->branches[i].from);
		release(occasion, sample->pid, details->branches[i].to, details->branches[i].to);
	}
	if (occasion->evsel->is_off_cpu) {
		struct wait_cause cause = wait_cause__decode(sample);

		release_chain(occasion, cause.pid, cause.chain, cause.chain_length);
	}
}

/* Readers tell a process's language by its runtime's mapping, so that is of use without samples. */
static bool can_wait(const struct mmap_record *mmap)
{
	return mmap->build_id.size && !(mmap->flags & MAPPING_MARKS) &&
	       end_of(mmap) > mmap->start && !language__of_binary(path_basename(mmap->path));
}

static void hold(const struct occasion *occasion, const struct mmap_record *mmap)
{
	struct arena *storage = &occasion->holder->storage;
	struct mmap_record *kept = arena__copy(storage, mmap, sizeof(*mmap));
	held_mappings *held = held_by(occasion->holder, mmap->pid);
	size_t index = first_ending_after(held, mmap->start);

	while (index < held->len && held->items[index]->start < end_of(mmap)) {
		const struct mmap_record *below = held->items[index];

		if (below->start < mmap->start || end_of(below) > end_of(mmap))
			write_mapping(occasion, mmap->pid, *below);
		forget(held, index);
	}
	kept->path = arena__strdup(storage, mmap->path);
	vec_reserve(held, 1);
	memmove(held->items + index + 1, held->items + index,
		(held->len++ - index) * vec_item_size(held));
	held->items[index] = kept;
}

static void inherit(struct mapping_holder *holder, const struct task_record *task, bool copies_maps)
{
	const held_mappings parents = *held_by(holder, task->parent_pid);
	held_mappings *held = held_by(holder, task->pid);

	held->len = 0;
	if (copies_maps)
		vec_append(held, parents.items, parents.len);
}

/* Returns whether the record itself is held back. */
static bool take(const struct occasion *occasion, const struct record_header *record)
{
	struct deferred_chain chain;
	struct task_record task;
	struct mmap_record mmap;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		release_for_sample(occasion);
		return false;
	case RECORD_CALLCHAIN_DEFERRED:
		if (record__decode_deferred_chain(record, &chain))
			release_chain(occasion, occasion->sample.pid, chain.addresses,
				      chain.length);
		return false;
	case PERF_RECORD_FORK:
		if (record__decode_task(record, &task) && task.pid != task.parent_pid)
			inherit(occasion->holder, &task,
				!(record->misc & PERF_RECORD_MISC_FORK_EXEC));
		return false;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if (record__cpumode(record) != PERF_RECORD_MISC_USER ||
		    !record__decode_mmap(record, &mmap))
			return false;
		if (!can_wait(&mmap)) {
			release(occasion, mmap.pid, mmap.start, end_of(&mmap) - 1);
			return false;
		}
		hold(occasion, &mmap);
		return true;
	default:
		return false;
	}
}

void mapping_holder__add(struct mapping_holder *holder, const struct record_header *record,
			 struct strbuf *out)
{
	struct occasion occasion = { .holder = holder, .out = out };
	struct sample_details details;

	if (record->type < RECORD_FIRST_USER_TYPE)
		occasion.evsel = evlist__event_of(holder->events, record);
	if (!occasion.evsel ||
	    !sample__decode(&occasion.evsel->layout, record, &occasion.sample, &details) ||
	    !take(&occasion, record))
		strbuf__add(out, record, record->size);
}

void mapping_holder__free(struct mapping_holder *holder)
{
	vec_for_each(held, &holder->processes)
		vec_free(held);
	vec_free(&holder->processes);
	hashmap__free(&holder->index_by_pid);
	arena__free(&holder->storage);
}
