#include "record/waits.h"

#include "data/order.h"
#include "machine/machine.h"
#include "record/wait-stacks.h"

#define RECORD_WAIT_MARK (RECORD_TYPE_LIMIT - 1)
/* A longer wait is written in pieces, so that a recording that is killed has most of it. */
#define LONGEST_PIECE_NS NSEC_PER_SEC
#define SWEEP_INTERVAL_NS (LONGEST_PIECE_NS / 4)
/* In place of an index, for a thread that has exited and will switch out once more for good. */
#define EXITED (NO_ID - 1)

struct mark_record {
	struct record_header header;
	u64 mark, time;
} __unaligned;

enum thread_state {
	RUNNING, /* or not known */
	NEWBORN, /* runnable, but we may never hear of it again */
	BLOCKED,
	RUNNABLE,
};

struct watched_thread {
	s32 pid, tid, cpu;
	enum thread_state state;
	u64 since;
	u64_vec chain; /* of the wait that is open, or about to be */
};

struct waits {
	struct wait_sources sources;
	const struct sample_layout *layout;
	struct order_queue queue;
	struct strbuf out;
	VEC(struct watched_thread) threads;
	struct hashmap thread_by_tid;
	struct scheduler_code scheduler;
	bool is_counting;
	unsigned int open_gaps;
	u64 last_sweep;
	struct wait_totals totals;
};

void wait_mark__add(struct strbuf *records, enum wait_mark mark, u64 time)
{
	struct mark_record record = { { RECORD_WAIT_MARK, 0, sizeof(record) }, mark, time };

	strbuf__add(records, &record, sizeof(record));
}

struct waits *waits__new(const struct wait_sources *sources)
{
	struct waits *waits = xcalloc(1, sizeof(*waits));

	waits->sources = *sources;
	return waits;
}

void waits__free(struct waits *waits)
{
	if (!waits)
		return;
	vec_for_each(thread, &waits->threads)
		vec_free(&thread->chain);
	vec_free(&waits->threads);
	hashmap__free(&waits->thread_by_tid);
	order__free(&waits->queue);
	strbuf__free(&waits->out);
	free(waits);
}

const struct wait_totals *waits__totals(const struct waits *waits)
{
	return &waits->totals;
}

static struct watched_thread *find_thread(struct waits *waits, s32 tid)
{
	u32 index = hashmap__get(&waits->thread_by_tid, (u32)tid, 0);

	return index < waits->threads.len ? &waits->threads.items[index] : NULL;
}

/* NULL for the idle task, and for a thread that has exited or is in another pid namespace. */
static struct watched_thread *get_thread(struct waits *waits, s32 pid, s32 tid)
{
	if (tid > 0 && hashmap__get(&waits->thread_by_tid, (u32)tid, 0) == NO_ID) {
		hashmap__put(&waits->thread_by_tid, (u32)tid, 0, (u32)waits->threads.len);
		vec_push(&waits->threads, { .pid = pid, .tid = tid });
	}
	return find_thread(waits, tid);
}

static void forget_thread(struct waits *waits, s32 tid)
{
	struct watched_thread *thread = find_thread(waits, tid);

	if (thread) {
		vec_free(&thread->chain);
		*thread = waits->threads.items[--waits->threads.len];
		hashmap__put(&waits->thread_by_tid, (u32)thread->tid, 0,
			     (u32)(thread - waits->threads.items));
	}
	hashmap__remove(&waits->thread_by_tid, (u32)tid, 0);
}

static bool is_waiting(const struct watched_thread *thread)
{
	return thread->state == BLOCKED || thread->state == RUNNABLE;
}

/* Writes the thread's wait as far as @time, and leaves the rest of it open. */
static void write_until(struct waits *waits, struct watched_thread *thread, u64 time)
{
	static const u64 not_sampled[] = { PERF_CONTEXT_USER,
					   CUT_STACK_MARKER + STACK_NOT_SAMPLED };
	struct sample sample = { .pid = thread->pid,
				 .tid = thread->tid,
				 .cpu = thread->cpu,
				 .time = time,
				 .period = time - thread->since,
				 .id = waits->sources.switches->ids.items[0],
				 .callchain = thread->chain.items,
				 .callchain_length = thread->chain.len };

	if (time <= thread->since)
		return;
	thread->since = time;
	if (!waits->is_counting || !is_waiting(thread))
		return;
	if (!sample.callchain_length && waits->sources.switches->attr.exclude_kernel) {
		sample.callchain = not_sampled;
		sample.callchain_length = ARRAY_SIZE(not_sampled);
	}
	sample__take_leaf_from_chain(&sample);
	sample.misc = sample.cpumode | (thread->state == RUNNABLE ? MISC_WAIT_RUNNABLE : 0);
	*(thread->state == RUNNABLE ? &waits->totals.runnable_ns : &waits->totals.blocked_ns) +=
		sample.period;
	sample__encode(waits->layout, &sample, &waits->out);
}

static void switch_out(struct waits *waits, const struct sample *at, enum thread_state state)
{
	struct watched_thread *thread = get_thread(waits, at->pid, at->tid);

	if (!thread || at->time < thread->since)
		return;
	waits->totals.spoiled += waits->open_gaps && waits->is_counting;
	/* If a wait is open, its end was missed, and nothing says how long it was. */
	thread->state = waits->open_gaps ? RUNNING : state;
	thread->since = at->time;
	thread->cpu = at->cpu;
}

static void switch_in(struct waits *waits, const struct sample *at)
{
	struct watched_thread *thread = get_thread(waits, at->pid, at->tid);

	if (!thread)
		return;
	waits->totals.unseen_wakeups += thread->state == BLOCKED;
	if (thread->state == NEWBORN) {
		thread->state = RUNNABLE;
		thread->cpu = at->cpu;
	}
	write_until(waits, thread, at->time);
	thread->state = RUNNING;
	thread->chain.len = 0;
}

/* The kernel writes the sample just before the record of the switch out. */
static void take_stack(struct waits *waits, const struct sample *sample)
{
	struct watched_thread *thread = get_thread(waits, sample->pid, sample->tid);
	bool was_found_asleep = sample->cpumode == PERF_RECORD_MISC_USER;

	if (!thread || (was_found_asleep && (is_waiting(thread) || thread->since > sample->time)))
		return;
	wait_stack__copy(&waits->scheduler, sample, &thread->chain);
	thread->state = RUNNING;
	if (was_found_asleep)
		switch_out(waits, sample, BLOCKED);
}

static void wake(struct waits *waits, const struct sample *sample)
{
	const struct sample_details *details = sample->details;
	u32 offset = waits->sources.woken_tid_offset;
	struct watched_thread *thread;

	if (details->raw_size < offset + sizeof(u32))
		return;
	thread = find_thread(waits, (s32)load_u32((const char *)details->raw + offset));
	if (thread && thread->state == BLOCKED) {
		write_until(waits, thread, sample->time);
		thread->state = RUNNABLE;
	}
}

static void take_task_record(struct waits *waits, const struct record_header *record)
{
	struct watched_thread *thread;
	struct comm_record comm;
	struct task_record task;

	/* A thread that calls exec takes over the id of its process's first thread. */
	if (record->type == PERF_RECORD_COMM) {
		if (record__decode_comm(record, &comm) && !find_thread(waits, comm.tid))
			forget_thread(waits, comm.tid);
		return;
	}
	if (!record__decode_task(record, &task))
		return;
	forget_thread(waits, task.tid);
	if (record->type == PERF_RECORD_EXIT) {
		if (waits->sources.sees_threads_after_exit)
			hashmap__put(&waits->thread_by_tid, (u32)task.tid, 0, EXITED);
	} else if (!waits->open_gaps && waits->sources.switches->attr.inherit &&
		   (thread = get_thread(waits, task.pid, task.tid))) {
		thread->state = NEWBORN;
		thread->since = task.time;
	}
}

static void write_long_waits(struct waits *waits, u64 now)
{
	if (now < waits->last_sweep + SWEEP_INTERVAL_NS)
		return;
	waits->last_sweep = now;
	vec_for_each(thread, &waits->threads) {
		if (is_waiting(thread) && thread->since + LONGEST_PIECE_NS <= now)
			write_until(waits, thread, now);
	}
}

static void obey_mark(struct waits *waits, enum wait_mark mark, u64 time)
{
	if (mark == WAIT_MARK_TICK) {
		write_long_waits(waits, time);
		return;
	}
	vec_for_each(thread, &waits->threads) {
		if (thread->state != RUNNING)
			write_until(waits, thread, time);
		/* Both its switch in and its next switch out may be among what is missing. */
		if (mark == WAIT_MARK_GAP_START) {
			waits->totals.spoiled += is_waiting(thread) && waits->is_counting;
			thread->state = RUNNING;
			thread->chain.len = 0;
		}
	}
	if (mark == WAIT_MARK_PAUSE || mark == WAIT_MARK_RESUME)
		waits->is_counting = mark == WAIT_MARK_RESUME;
	waits->open_gaps += (mark == WAIT_MARK_GAP_START) - (mark == WAIT_MARK_GAP_END);
}

static const struct sample_layout *layout_of(const struct waits *waits, const struct evsel *evsel)
{
	return evsel == waits->sources.switches ? waits->layout : &evsel->layout;
}

static void take_in_order(struct waits *waits, const struct record_header *record, u64 time)
{
	struct sample_details details;
	const struct evsel *evsel;
	struct sample sample;

	if (record->type == RECORD_WAIT_MARK) {
		obey_mark(waits, (enum wait_mark)((const struct mark_record *)record)->mark, time);
		return;
	}
	if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT ||
	    record->type == PERF_RECORD_COMM) {
		take_task_record(waits, record);
		return;
	}
	evsel = evlist__event_of(waits->sources.events, record);
	if (!sample__decode(layout_of(waits, evsel), record, &sample, &details))
		return;
	if (evsel == waits->sources.wakeups)
		wake(waits, &sample);
	else if (record->type == PERF_RECORD_SAMPLE)
		take_stack(waits, &sample);
	else if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
		switch_in(waits, &sample);
	else
		switch_out(waits, &sample,
			   record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? RUNNABLE : BLOCKED);
}

static void enqueue(struct waits *waits, const struct record_header *record, u64 time)
{
	order__add(&waits->queue, &(struct record){ .header = record, .transient = true }, time);
}

/* Queues a record that concerns waits. Returns whether the file needs it too. */
static bool sort_out(struct waits *waits, const struct record_header *record)
{
	const struct evsel *evsel = evlist__event_of(waits->sources.events, record);
	u64 time = evsel ? sample_layout__time(layout_of(waits, evsel), record) : 0;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		if (!evsel || (evsel != waits->sources.switches && evsel != waits->sources.wakeups))
			return true;
		enqueue(waits, record, time);
		return false;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_COMM:
		/* A new file begins with copies of the last one's, which have had their turn. */
		if (time > waits->queue.released_time)
			enqueue(waits, record, time);
		return true;
	default:
		return true;
	}
}

/*
 * A thread may leave one CPU and arrive on another between the draining of their rings, so records
 * wait for one more round. The ticks make sure that what comes of them keeps the rounds' promise.
 */
struct strbuf *waits__rewrite(struct waits *waits, const struct sample_layout *layout,
			      const struct strbuf *batch)
{
	const char *next = strbuf__str(batch), *end = next + batch->len;
	bool ends_round = false, ends_file = false;
	const struct record_header *record;
	size_t count;

	waits->layout = layout;
	strbuf__clear(&waits->out);
	while ((record = record__next(&next, end))) {
		const struct mark_record *mark = (const struct mark_record *)record;

		if (record->type == RECORD_WAIT_MARK) {
			enqueue(waits, record, mark->time);
			ends_file |= mark->mark == WAIT_MARK_FLUSH;
		} else if (record->type == RECORD_FINISHED_ROUND) {
			ends_round = true;
		} else if (record->type >= RECORD_FIRST_USER_TYPE || sort_out(waits, record)) {
			strbuf__add(&waits->out, record, record->size);
		}
	}
	if (!ends_round)
		return &waits->out;
	count = ends_file ? order__drain(&waits->queue) : order__end_round(&waits->queue);
	for (size_t i = 0; i < count; i++)
		take_in_order(waits, waits->queue.records.items[i].header,
			      waits->queue.records.items[i].time);
	if (waits->out.len)
		record__add_empty(&waits->out, RECORD_FINISHED_ROUND);
	return &waits->out;
}
