#include "cmd/record/live-runtimes.h"

#include <sys/mman.h>

#include "format/abi/wait-cause.h"
#include "model/runtime/runtimes.h"

void live_runtimes__init(struct live_runtimes *runtimes, struct runtime_choice choice,
			 bool is_launched)
{
	for (size_t number = 0; number < NR_LIVE_RUNTIMES; number++) {
		const struct live_runtime_kind *kind = &live_runtime_kinds[number];
		struct frame_names *names = &runtimes->all[runtimes->count].names;

		if (!runtime_choice__has_named(choice, kind->name))
			continue;
		names->binary = kind->binary;
		names->first_address = FIRST_RUNTIME_ADDRESS + number * ADDRESSES_OF_A_RUNTIME;
		runtimes->all[runtimes->count++].runtime = kind->create(names, is_launched);
	}
}

static void forget(struct live_runtimes *runtimes, s32 pid)
{
	u32 is_read_late = hashmap__get(&runtimes->pids, (u32)pid, 0);

	if (is_read_late == NO_ID)
		return;
	for (size_t i = 0; i < runtimes->count; i++) {
		runtimes->all[i].runtime->forget(runtimes->all[i].runtime, pid);
		frame_names__forget_process(&runtimes->all[i].names, pid);
	}
	hashmap__remove(&runtimes->pids, (u32)pid, 0);
	runtimes->nr_read_late -= is_read_late;
	runtimes->wants_haste = runtimes->nr_read_late > 0;
}

static void note_code(struct live_runtimes *runtimes, const struct mmap_record *mmap)
{
	for (size_t i = 0; i < runtimes->count; i++) {
		struct live_runtime *runtime = runtimes->all[i].runtime;

		if (!runtime->note_code || !runtime->note_code(runtime, mmap))
			continue;
		runtimes->nr_read_late += hashmap__get(&runtimes->pids, (u32)mmap->pid, 0) != true;
		hashmap__put(&runtimes->pids, (u32)mmap->pid, 0, true);
		runtimes->wants_haste = runtimes->has_had_process = true;
	}
}

static void pass_on(struct live_runtimes *runtimes, const struct runtime_note *note)
{
	for (size_t i = 0; i < runtimes->count; i++) {
		struct live_runtime *runtime = runtimes->all[i].runtime;

		if (runtime_of_address(runtimes->all[i].names.first_address) != note->runtime)
			continue;
		hashmap__add(&runtimes->pids, (u32)note->pid, 0, false);
		runtimes->has_had_process = true;
		runtime->take_note(
			runtime, note,
			cursor__over(note + 1, note->header.size - sizeof(*note), false));
	}
}

void live_runtimes__note(struct live_runtimes *runtimes, const struct record_header *record)
{
	struct mmap_record mmap;
	struct comm_record comm;
	struct task_record task;

	if (record->type == RECORD_RUNTIME_NOTE)
		pass_on(runtimes, (const struct runtime_note *)record);
	else if (record->type == PERF_RECORD_MMAP2 && record__decode_mmap(record, &mmap) &&
		 mmap.protection & PROT_EXEC)
		note_code(runtimes, &mmap);
	else if (record->type == PERF_RECORD_COMM && record__decode_comm(record, &comm) &&
		 comm.is_exec)
		forget(runtimes, comm.pid);
	else if (record->type == PERF_RECORD_EXIT && record__decode_task(record, &task) &&
		 task.pid == task.tid)
		vec_push(&runtimes->ending, task.pid);
}

struct foreign_code *live_runtimes__code_of(struct live_runtimes *runtimes,
					    const struct machine *machine,
					    const struct address_space *space,
					    const struct sample *sample)
{
	struct foreign_code *code = NULL;

	if (!live_runtimes__have(runtimes, sample->pid))
		return NULL;
	for (size_t i = 0; i < runtimes->count && !code; i++) {
		struct live_runtime *runtime = runtimes->all[i].runtime;

		code = runtime->code_of ? runtime->code_of(runtime, machine, space, sample) : NULL;
	}
	return code;
}

void live_runtimes__add_frames(struct live_runtimes *runtimes, const struct address_space *space,
			       const struct sample *sample, const struct native_stack *native)
{
	for (size_t i = 0; i < runtimes->count; i++) {
		struct live_runtime *runtime = runtimes->all[i].runtime;

		if (runtime->add_frames)
			runtime->add_frames(runtime, space, sample, native);
	}
}

void live_runtimes__begin_file(struct live_runtimes *runtimes)
{
	jit_names__begin_piece(&runtimes->jit_names);
	for (size_t i = 0; i < runtimes->count; i++)
		frame_names__begin_file(&runtimes->all[i].names);
}

static void name_frames(struct live_runtimes *runtimes, const struct evsel *evsel,
			const struct sample *sample, struct strbuf *out)
{
	struct wait_cause cause = evsel->is_off_cpu ? wait_cause__decode(sample) : NO_WAIT_CAUSE;
	struct sample waker = *sample;

	waker.pid = cause.pid;
	waker.tid = cause.tid;
	waker.callchain = cause.chain;
	waker.callchain_length = cause.chain_length;
	for (size_t i = 0; i < runtimes->count; i++) {
		frame_names__tell(&runtimes->all[i].names, &evsel->layout, sample, out);
		frame_names__tell(&runtimes->all[i].names, &evsel->layout, &waker, out);
	}
	jit_names__tell(&runtimes->jit_names, &evsel->layout, sample, out);
	if (waker.callchain_length)
		jit_names__tell(&runtimes->jit_names, &evsel->layout, &waker, out);
}

static void add_names(struct live_runtimes *runtimes, const struct evlist *events,
		      struct strbuf *records)
{
	struct sample_details details;
	struct sample sample;
	STRBUF(named);

	records__for_each(record, records, 0) {
		const struct evsel *evsel = record->type == PERF_RECORD_SAMPLE ?
						    evlist__event_of(events, record) :
						    NULL;
		bool is_sample = evsel && sample__decode(&evsel->layout, record, &sample, &details);

		if (is_sample)
			name_frames(runtimes, evsel, &sample, &named);
		else if (runtimes->sifts_jit_names && record->type < RECORD_FIRST_USER_TYPE &&
			 !jit_names__take(&runtimes->jit_names, record,
					  evlist__time_of(events, record)))
			continue;
		strbuf__add(&named, record, record->size);
	}
	jit_names__end_batch(&runtimes->jit_names);
	strbuf__clear(records);
	strbuf__move(records, &named);
}

/* A process's other threads may still be sampled just after its first has ended. */
void live_runtimes__end_batch(struct live_runtimes *runtimes, const struct evlist *events,
			      struct strbuf *records)
{
	if (runtimes->has_had_process || runtimes->sifts_jit_names)
		add_names(runtimes, events, records);
	vec_for_each(pid, &runtimes->ending)
		forget(runtimes, *pid);
	runtimes->ending.len = 0;
}

void live_runtimes__free(struct live_runtimes *runtimes)
{
	for (size_t i = 0; i < runtimes->count; i++) {
		runtimes->all[i].runtime->free(runtimes->all[i].runtime);
		frame_names__free(&runtimes->all[i].names);
	}
	jit_names__free(&runtimes->jit_names);
	hashmap__free(&runtimes->pids);
	vec_free(&runtimes->ending);
}
