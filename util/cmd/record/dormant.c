#include "cmd/record/dormant.h"

#include "cmd/record/preamble.h"

void dormant_processes__gather(struct dormant_processes *dormant,
			       const struct record_options *options, const int_vec *offspring)
{
	const struct synthesizer plain = { .out = &dormant->records,
					   .layout = &evlist__at(&options->evlist, 0)->layout };
	struct steward *steward = options->steward;
	autovec int_vec pids = { 0 };

	dormant->is_partial = steward->list_processes;
	if (dormant->is_partial)
		steward->list_processes(steward, &pids);
	else
		preamble__list_processes(&options->target, offspring, &pids);
	vec_push(&dormant->starts, 0);
	vec_for_each(pid, &pids) {
		hashmap__put(&dormant->index_by_pid, (u32)*pid, 0, (u32)dormant->starts.len - 1);
		synthesize_process(&plain, *pid);
		vec_push(&dormant->starts, dormant->records.len);
	}
}

static bool is_described(const struct dormant_processes *dormant, s32 pid)
{
	return hashmap__get(&dormant->described, (u32)pid, 0) != NO_ID;
}

static void mark_described(struct dormant_processes *dormant, s32 pid)
{
	hashmap__put(&dormant->described, (u32)pid, 0, 0);
}

/* Only now are its binaries opened and listed. */
static void wake(struct dormant_processes *dormant, const struct synthesizer *synthesizer, s32 pid)
{
	u32 index = hashmap__get(&dormant->index_by_pid, (u32)pid, 0);
	const struct record_header *record;
	struct mmap_record mmap;
	const char *next;

	if (index == NO_ID)
		return;
	hashmap__remove(&dormant->index_by_pid, (u32)pid, 0);
	mark_described(dormant, pid);
	next = strbuf__str(&dormant->records) + dormant->starts.items[index];
	while ((record = record__next(&next, strbuf__str(&dormant->records) +
						     dormant->starts.items[index + 1]))) {
		if (record->type == PERF_RECORD_MMAP2 && record__decode_mmap(record, &mmap))
			synthesize_mapping(synthesizer, &mmap);
		else
			strbuf__add(synthesizer->out, record, record->size);
	}
}

static void note_change(struct dormant_processes *dormant, const struct synthesizer *synthesizer,
			const struct record_header *record)
{
	struct mmap_record mmap;
	struct comm_record comm;
	struct task_record task;

	if (record->type == PERF_RECORD_MMAP2 && record__decode_mmap(record, &mmap)) {
		wake(dormant, synthesizer, mmap.pid);
	} else if (record->type == PERF_RECORD_COMM && record__decode_comm(record, &comm)) {
		wake(dormant, synthesizer, comm.pid);
		if (comm.is_exec)
			mark_described(dormant, comm.pid);
	} else if ((record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT) &&
		   record__decode_task(record, &task)) {
		wake(dormant, synthesizer, task.pid);
		if (record->type == PERF_RECORD_EXIT)
			return;
		wake(dormant, synthesizer, task.parent_pid);
		if (is_described(dormant, task.parent_pid))
			mark_described(dormant, task.pid);
	}
}

static void note_sample(struct dormant_processes *dormant, const struct synthesizer *synthesizer,
			const struct evsel *evsel, const struct record_header *record)
{
	s32 pid = evsel ? (s32)load_u32((const u8 *)record + evsel->layout.sample.tid) : 0;

	wake(dormant, synthesizer, pid);
	if (dormant->is_partial && pid > 0 && !is_described(dormant, pid)) {
		mark_described(dormant, pid);
		synthesize_process(synthesizer, pid);
	}
}

void dormant_processes__wake(struct dormant_processes *dormant, struct sink *sink,
			     struct strbuf *batch, size_t start)
{
	STRBUF(woken);
	const struct synthesizer synthesizer = sink__synthesizer(sink, &woken);

	if (!dormant->starts.len)
		return;
	records__for_each(record, batch, start)
		note_change(dormant, &synthesizer, record);
	records__for_each(record, batch, start) {
		if (record->type == PERF_RECORD_SAMPLE)
			note_sample(dormant, &synthesizer,
				    evlist__event_of(&sink->options->evlist, record), record);
	}
	strbuf__add(batch, strbuf__str(&woken), woken.len);
}

void dormant_processes__free(struct dormant_processes *dormant)
{
	strbuf__free(&dormant->records);
	vec_free(&dormant->starts);
	hashmap__free(&dormant->index_by_pid);
	hashmap__free(&dormant->described);
}
