#include "cmd/record/live-runtimes.h"

#include <sys/mman.h>

#include "model/runtime/runtimes.h"

void live_runtimes__init(struct live_runtimes *runtimes, struct runtime_choice choice,
			 bool is_launched)
{
	for (const struct live_runtime_kind *kind = live_runtime_kinds; kind->name; kind++) {
		struct frame_names *names = &runtimes->all[runtimes->count].names;

		if (!runtime_choice__has_named(choice, kind->name))
			continue;
		names->binary = kind->binary;
		names->first_address = FIRST_RUNTIME_ADDRESS +
				       (u64)(kind - live_runtime_kinds) * ADDRESSES_OF_A_RUNTIME;
		runtimes->all[runtimes->count++].runtime = kind->create(names, is_launched);
	}
}

static void forget(struct live_runtimes *runtimes, s32 pid)
{
	if (hashmap__get(&runtimes->pids, (u32)pid, 0) == NO_ID)
		return;
	for (size_t i = 0; i < runtimes->count; i++) {
		runtimes->all[i].runtime->forget(runtimes->all[i].runtime, pid);
		frame_names__forget_process(&runtimes->all[i].names, pid);
	}
	hashmap__remove(&runtimes->pids, (u32)pid, 0);
	runtimes->wants_haste = runtimes->pids.len > 0;
}

static void note_code(struct live_runtimes *runtimes, const struct mmap_record *mmap)
{
	for (size_t i = 0; i < runtimes->count; i++) {
		if (runtimes->all[i].runtime->note_code(runtimes->all[i].runtime, mmap)) {
			hashmap__put(&runtimes->pids, (u32)mmap->pid, 0, 0);
			runtimes->wants_haste = runtimes->has_had_process = true;
		}
	}
}

void live_runtimes__note(struct live_runtimes *runtimes, const struct record_header *record)
{
	struct mmap_record mmap;
	struct comm_record comm;
	struct task_record task;

	if (record->type == PERF_RECORD_MMAP2 && record__decode_mmap(record, &mmap) &&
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

	if (hashmap__get(&runtimes->pids, (u32)sample->pid, 0) == NO_ID)
		return NULL;
	for (size_t i = 0; i < runtimes->count && !code; i++)
		code = runtimes->all[i].runtime->code_of(runtimes->all[i].runtime, machine, space,
							 sample);
	return code;
}

void live_runtimes__begin_file(struct live_runtimes *runtimes)
{
	for (size_t i = 0; i < runtimes->count; i++)
		frame_names__begin_file(&runtimes->all[i].names);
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

		for (size_t i = 0; is_sample && i < runtimes->count; i++)
			frame_names__tell(&runtimes->all[i].names, &evsel->layout, &sample, &named);
		strbuf__add(&named, record, record->size);
	}
	strbuf__clear(records);
	strbuf__move(records, &named);
}

/* A process's other threads may still be sampled just after its first has ended. */
void live_runtimes__end_batch(struct live_runtimes *runtimes, const struct evlist *events,
			      struct strbuf *records)
{
	if (runtimes->has_had_process)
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
	hashmap__free(&runtimes->pids);
	vec_free(&runtimes->ending);
}
