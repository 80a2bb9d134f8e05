#include "cmd/record/ticked-threads.h"

/* Both tick at one rate. After so many without one of its own, the thread has lost its helper. */
#define MOST_DROPPED_IN_A_ROW 32

struct ticks_mark {
	struct record_header header;
	u64 event_index, time;
	s32 tid, padding;
} __unaligned;

void ticked_threads__add_mark(struct strbuf *records, const struct evsel *evsel, s32 tid, u64 time)
{
	const struct ticks_mark mark = {
		{ RECORD_TICKS_MARK, 0, sizeof(mark) }, evsel->index, time, .tid = tid
	};

	strbuf__add(records, &mark, sizeof(mark));
}

static bool take_sample(struct ticked_threads *threads, const struct evlist *events,
			const struct record_header *record)
{
	const struct evsel *evsel;
	u32 tid, dropped;

	/* A later file of a series has no marks. */
	if (record->misc & MISC_FROM_HELPER)
		threads->evsel = evlist__event_of(events, record);
	evsel = threads->evsel;
	if (!evsel || record__cpumode(record) != PERF_RECORD_MISC_USER ||
	    evlist__event_of(events, record) != evsel)
		return false;
	tid = load_u32((const u8 *)record + evsel->layout.sample.tid + sizeof(u32));
	if (record->misc & MISC_FROM_HELPER) {
		hashmap__put(&threads->dropped, tid, 0, 0);
		return false;
	}
	dropped = hashmap__get(&threads->dropped, tid, 0);
	if (dropped >= MOST_DROPPED_IN_A_ROW)
		return false;
	hashmap__put(&threads->dropped, tid, 0, dropped + 1);
	return true;
}

bool ticked_threads__take(struct ticked_threads *threads, const struct evlist *events,
			  const struct record_header *record)
{
	const struct ticks_mark *mark = (const void *)record;
	struct comm_record comm;
	struct task_record task;

	if (record->type == PERF_RECORD_SAMPLE)
		return take_sample(threads, events, record);
	if (record->type == RECORD_TICKS_MARK) {
		threads->evsel = evlist__at(events, mark->event_index);
		hashmap__put(&threads->dropped, (u32)mark->tid, 0, 0);
		return true;
	}
	if (record->type == PERF_RECORD_EXIT && record__decode_task(record, &task))
		hashmap__remove(&threads->dropped, (u32)task.tid, 0);
	if (record->type == PERF_RECORD_COMM && record__decode_comm(record, &comm) && comm.is_exec)
		hashmap__remove(&threads->dropped, (u32)comm.tid, 0);
	return false;
}

void ticked_threads__free(struct ticked_threads *threads)
{
	hashmap__free(&threads->dropped);
}
