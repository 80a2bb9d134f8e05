#include "cmd/record/waits.h"

#include "format/event/cgroup.h"

/* A longer wait is written in pieces, so that a recording that is killed has most of it. */
#define LONGEST_PIECE_NS NSEC_PER_SEC
#define SWEEP_INTERVAL_NS (LONGEST_PIECE_NS / 4)
/* In place of an index, for a thread that has exited and will switch out once more for good. */
#define EXITED (NO_ID - 1)

/* Scopes of the map between the two ids that a thread in a pid namespace has. */
enum {
	BY_OUR_ID,
	BY_GLOBAL_ID
};

enum thread_state {
	RUNNING, /* or not known */
	NEWBORN, /* runnable, but we may never hear of it again, or it may be running */
	BLOCKED,
	RUNNABLE,
};

struct watched_thread {
	s32 pid, tid, cpu;
	enum thread_state state;
	u64 since, cgroup;
	/* While it is BLOCKED: whether it may be woken unseen, and if so what /proc has shown. */
	bool is_in_doubt;
	u64 asleep_until;
	u64 runnable_from;  /* or 0 */
	u64_vec chain;	    /* of the wait that is open, or about to be */
	u64_vec read_chain; /* that /proc has shown, while the reading may not have ended */
	struct wait_evidence evidence;
	bool is_woken, has_pieces;
};

struct waits {
	struct wait_sources sources;
	struct sample_layout unwound; /* of the samples that come in */
	struct wait_writer writer;
	struct wait_causes causes;
	struct strbuf cause;
	char *cgroup_root; /* if waits have cgroups */
	VEC(struct watched_thread) threads;
	struct hashmap thread_by_tid, other_id;
	struct wait_ledger ledger;
	bool is_counting, is_polled;
	unsigned int open_gaps;
	u64 last_sweep, last_sums, newest_time, last_file_time;
	u64 last_round_time; /* nothing before the last round marker that we wrote is later */
};

struct waits *waits__new(const struct wait_sources *sources)
{
	struct waits *waits = xcalloc(1, sizeof(*waits));

	waits->sources = *sources;
	waits->writer.switches = waits->causes.objects.clock = sources->switches;
	waits->writer.threshold_ns = sources->threshold_ns;
	waits->causes.waker_event = sources->waker_event;
	if (evsel__samples(sources->switches, PERF_SAMPLE_CGROUP))
		waits->cgroup_root = cgroup_mount_point();
	if (!sources->switches->attr.exclude_callchain_kernel)
		kernel_roles__load(&waits->causes.roles);
	waits->ledger =
		(struct wait_ledger){ .write = wait_writer__add, .context = &waits->writer };
	return waits;
}

static void free_thread(struct watched_thread *thread)
{
	vec_free(&thread->chain);
	vec_free(&thread->read_chain);
	vec_free(&thread->evidence.chain);
}

void waits__free(struct waits *waits)
{
	if (!waits)
		return;
	vec_for_each(thread, &waits->threads)
		free_thread(thread);
	wait_writer__free(&waits->writer);
	wait_causes__free(&waits->causes);
	strbuf__free(&waits->cause);
	free(waits->cgroup_root);
	vec_free(&waits->threads);
	hashmap__free(&waits->thread_by_tid);
	hashmap__free(&waits->other_id);
	wait_ledger__free(&waits->ledger);
	free(waits);
}

const struct wait_totals *waits__totals(const struct waits *waits)
{
	return &waits->writer.totals;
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
		/* It may wait before any of its switches is sampled. */
		if (waits->cgroup_root)
			vec_last(&waits->threads).cgroup =
				cgroup_of_thread(waits->cgroup_root, tid);
	}
	return find_thread(waits, tid);
}

static void forget_thread(struct waits *waits, s32 tid)
{
	struct watched_thread *thread = find_thread(waits, tid);

	if (thread) {
		free_thread(thread);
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

static bool may_have_been_woken(const struct watched_thread *thread)
{
	return thread->state == BLOCKED && thread->is_in_doubt;
}

static struct waiter waiter_of(const struct watched_thread *thread, u64 end)
{
	return (struct waiter){ thread->pid, thread->tid, &thread->evidence.call, thread->since,
				end };
}

static void add_cause(struct waits *waits, struct watched_thread *thread, bool has_ended,
		      struct wait *wait)
{
	struct wait_cause cause;

	if (thread->state != BLOCKED || !waits->causes.unwinder)
		return;
	cause = wait_causes__conclude(&waits->causes, &thread->evidence,
				      waiter_of(thread, wait->end), thread->is_woken);
	cause.goes_on = !has_ended && !thread->is_woken && wait->asleep_until == wait->end;
	wait->is_piece = thread->has_pieces |= cause.goes_on;
	strbuf__clear(&waits->cause);
	wait_cause__encode(&cause, &waits->cause);
	wait->cause = waits->cause;
}

/* Writes the thread's wait as far as @time. Unless it @has_ended, the rest of it stays open. */
static void write_until(struct waits *waits, struct watched_thread *thread, u64 time,
			bool has_ended)
{
	u64 blocked_until = thread->state == RUNNABLE ? thread->since : time;
	struct wait wait = { .pid = thread->pid,
			     .tid = thread->tid,
			     .cpu = thread->cpu,
			     .cgroup = thread->cgroup,
			     .start = thread->since,
			     .asleep_until = blocked_until,
			     .runnable_from = blocked_until,
			     .end = time,
			     .counts = waits->is_counting,
			     .chain = thread->chain };

	if (time <= thread->since)
		return;
	if (may_have_been_woken(thread)) {
		wait.asleep_until = MIN(thread->asleep_until, time);
		if (thread->runnable_from)
			wait.runnable_from = MIN(thread->runnable_from, time);
	}
	add_cause(waits, thread, has_ended, &wait);
	if (is_waiting(thread))
		wait_ledger__add(&waits->ledger, &wait, has_ended);
	if (may_have_been_woken(thread) && thread->runnable_from)
		thread->state = RUNNABLE;
	thread->since = thread->asleep_until = time;
}

static bool will_see_wakeup(const struct waits *waits, s32 tid)
{
	return waits->sources.sees_wakeups &&
	       (!waits->sources.needs_global_ids ||
		hashmap__get(&waits->other_id, (u32)tid, BY_OUR_ID) != NO_ID);
}

static void switch_out(struct waits *waits, const struct sample *at, enum thread_state state)
{
	struct watched_thread *thread = get_thread(waits, at->pid, at->tid);

	if (!thread || at->time < thread->since)
		return;
	waits->writer.totals.spoiled += waits->open_gaps && waits->is_counting;
	/* If a wait is open, its end was missed, and nothing says how long it was. */
	thread->state = waits->open_gaps ? RUNNING : state;
	thread->since = thread->asleep_until = at->time;
	thread->runnable_from = 0;
	thread->is_in_doubt = !will_see_wakeup(waits, at->tid);
	thread->is_woken = thread->has_pieces = false;
	thread->cpu = at->cpu;
	if (thread->state == BLOCKED && waits->causes.unwinder)
		wait_objects__expect(&waits->causes.objects, waiter_of(thread, at->time));
}

/* It runs, or we no longer know. */
static void close_wait(struct watched_thread *thread)
{
	thread->state = RUNNING;
	thread->chain.len = thread->read_chain.len = 0;
	thread->evidence.call = (struct waiting_call){ 0 };
	wait_evidence__forget_waker(&thread->evidence);
}

static void switch_in(struct waits *waits, const struct sample *at)
{
	struct watched_thread *thread = get_thread(waits, at->pid, at->tid);

	if (!thread)
		return;
	/* If it is still blocked, its wake-up was not seen. */
	thread->is_in_doubt = true;
	if (thread->state == NEWBORN) {
		thread->state = RUNNABLE;
		thread->cpu = at->cpu;
	}
	write_until(waits, thread, at->time, true);
	close_wait(thread);
}

/* The kernel writes the sample just before the record of the switch out. */
static void take_stack(struct waits *waits, const struct sample *sample,
		       const struct sample *with_registers)
{
	struct watched_thread *thread = get_thread(waits, sample->pid, sample->tid);
	bool was_found_asleep = sample->cpumode == PERF_RECORD_MISC_USER;

	if (thread && sample->misc & MISC_ONLY_STACK) {
		kernel_roles__read_wait(&waits->causes.roles, sample, &thread->read_chain);
		return;
	}
	if (!thread || (was_found_asleep && (is_waiting(thread) || thread->since > sample->time)))
		return;
	thread->evidence.call =
		kernel_roles__read_wait(&waits->causes.roles, sample, &thread->chain);
	thread->cgroup = sample->details->cgroup ?: thread->cgroup;
	thread->state = RUNNING;
	if (was_found_asleep)
		switch_out(waits, sample, BLOCKED);
	else
		waiting_call__take_arguments(&thread->evidence.call, with_registers);
}

/* What was read counts only if the thread has been in this one wait all the while. */
static void take_reading(struct waits *waits, struct watched_thread *thread,
			 const struct mark_record *mark)
{
	if (!thread || !is_waiting(thread) || thread->since > mark->value ||
	    thread->evidence.call.name || thread->evidence.call.waits_for_disk)
		return;
	memcpy(&thread->evidence.call, mark + 1, sizeof(thread->evidence.call));
	if (!thread->chain.len)
		vec_append(&thread->chain, thread->read_chain.items, thread->read_chain.len);
	wait_objects__expect(&waits->causes.objects, waiter_of(thread, mark->time));
}

static struct watched_thread *find_by_global_id(struct waits *waits, u32 global_id)
{
	u32 tid = global_id;

	if (waits->sources.needs_global_ids) {
		tid = hashmap__get(&waits->other_id, global_id, BY_GLOBAL_ID);
		if (hashmap__get(&waits->other_id, tid, BY_OUR_ID) != global_id)
			return NULL;
	}
	return find_thread(waits, (s32)tid);
}

static void wake(struct waits *waits, struct watched_thread *thread, u64 time)
{
	if (!thread)
		return;
	if (thread->state == BLOCKED) {
		thread->is_in_doubt = false;
		thread->is_woken = true;
		write_until(waits, thread, time, false);
		thread->state = RUNNABLE;
	}
	wait_evidence__forget_waker(&thread->evidence);
}

static void take_sighting(struct waits *waits, struct watched_thread *thread, bool is_asleep,
			  u64 time)
{
	if (!thread || !may_have_been_woken(thread) || thread->runnable_from ||
	    time < thread->asleep_until)
		return;
	if (!is_asleep) {
		thread->runnable_from = time;
		return;
	}
	thread->asleep_until = time;
	if (thread->since + LONGEST_PIECE_NS <= time)
		write_until(waits, thread, time, false);
}

static void obey_thread_mark(struct waits *waits, const struct mark_record *mark)
{
	struct watched_thread *thread = find_thread(waits, mark->tid);

	switch (mark->mark) {
	case WAIT_MARK_WOKEN:
		wake(waits, find_by_global_id(waits, (u32)mark->value), mark->time);
		break;
	case WAIT_MARK_WAKING:
	case WAIT_MARK_INTERRUPT:
	case WAIT_MARK_WAKER_STACK:
		thread = find_by_global_id(waits, (u32)mark->value);
		if (thread && waits->causes.unwinder)
			wait_causes__take_waking(&waits->causes, &thread->evidence, mark);
		break;
	case WAIT_MARK_READ:
		take_reading(waits, thread, mark);
		break;
	case WAIT_MARK_GLOBAL_ID:
		hashmap__put(&waits->other_id, (u32)mark->tid, BY_OUR_ID, (u32)mark->value);
		hashmap__put(&waits->other_id, mark->value, BY_GLOBAL_ID, (u32)mark->tid);
		break;
	case WAIT_MARK_FOUND_RUNNABLE:
		thread = waits->open_gaps ? NULL : get_thread(waits, mark->pid, mark->tid);
		if (thread && thread->state == RUNNING && thread->since <= mark->time) {
			thread->state = NEWBORN;
			thread->since = mark->time;
		}
		break;
	case WAIT_MARK_DELAY:
		/* The next count would hold all of a delay whose start we have not seen. */
		if (!waits->open_gaps && !(thread && thread->state == NEWBORN))
			wait_ledger__settle(&waits->ledger, mark->tid, mark->value);
		break;
	default:
		take_sighting(waits, thread, mark->mark == WAIT_MARK_SEEN_ASLEEP, mark->time);
	}
}

static void take_task_record(struct waits *waits, const struct record_header *record)
{
	struct watched_thread *thread;
	struct comm_record comm;
	struct task_record task;

	/* A thread that calls exec takes over the id of its process's first thread. */
	if (record->type == PERF_RECORD_COMM) {
		if (!record__decode_comm(record, &comm) || find_thread(waits, comm.tid))
			return;
		forget_thread(waits, comm.tid);
		/* The command waits for a CPU before its exec turns the events on. */
		if (comm.is_exec)
			wait_ledger__distrust_count(&waits->ledger, comm.tid);
		return;
	}
	if (!record__decode_task(record, &task))
		return;
	forget_thread(waits, task.tid);
	hashmap__remove(&waits->other_id, (u32)task.tid, BY_OUR_ID);
	if (record->type == PERF_RECORD_EXIT) {
		wait_ledger__note_exit(&waits->ledger, task.tid);
		if (waits->sources.sees_threads_after_exit)
			hashmap__put(&waits->thread_by_tid, (u32)task.tid, 0, EXITED);
	} else if (!waits->open_gaps && waits->sources.switches->attr.inherit &&
		   (thread = get_thread(waits, task.pid, task.tid))) {
		const struct watched_thread *parent = find_thread(waits, task.parent_tid);

		if (parent && !thread->cgroup)
			thread->cgroup = parent->cgroup;
		thread->state = NEWBORN;
		thread->since = task.time;
		if (waits->is_polled)
			wait_ledger__open(&waits->ledger, task.tid);
	}
}

static void write_long_waits(struct waits *waits, u64 now)
{
	if (now < waits->last_sweep + SWEEP_INTERVAL_NS)
		return;
	waits->last_sweep = now;
	if (now >= waits->last_sums + LONGEST_PIECE_NS) {
		waits->last_sums = now;
		wait_writer__flush(&waits->writer, now);
	}
	vec_for_each(thread, &waits->threads) {
		if (is_waiting(thread) && !(may_have_been_woken(thread) && waits->is_polled) &&
		    thread->since + LONGEST_PIECE_NS <= now)
			write_until(waits, thread, now, false);
	}
}

/* What the poll that began at @start has not seen, no later one will. */
static void end_poll(struct waits *waits, u64 start, u64 now)
{
	waits->is_polled = true;
	wait_ledger__give_up(&waits->ledger, start);
	vec_for_each(thread, &waits->threads) {
		if (may_have_been_woken(thread) && !thread->runnable_from &&
		    thread->asleep_until + LONGEST_PIECE_NS <= start)
			write_until(waits, thread, now, false);
	}
}

static void doubt_open_waits(struct waits *waits, u64 time)
{
	vec_for_each(thread, &waits->threads) {
		if (!thread->is_in_doubt)
			thread->asleep_until = MAX(thread->since, time);
		thread->is_in_doubt = true;
		wait_evidence__forget_waker(&thread->evidence);
	}
}

static void cut_open_waits(struct waits *waits, enum wait_mark mark, u64 time)
{
	vec_for_each(thread, &waits->threads) {
		if (thread->state != RUNNING)
			write_until(waits, thread, time, mark == WAIT_MARK_GAP_START);
		/* Both its switch in and its next switch out may be among what is missing. */
		if (mark == WAIT_MARK_GAP_START) {
			waits->writer.totals.spoiled += is_waiting(thread) && waits->is_counting;
			close_wait(thread);
		}
	}
	if (mark == WAIT_MARK_PAUSE)
		wait_writer__flush(&waits->writer, time);
	if (mark == WAIT_MARK_PAUSE || mark == WAIT_MARK_RESUME)
		waits->is_counting = mark == WAIT_MARK_RESUME;
	waits->open_gaps += (mark == WAIT_MARK_GAP_START) - (mark == WAIT_MARK_GAP_END);
	/* The kernel's counts go on through a gap, so they no longer match what we have seen. */
	if (mark == WAIT_MARK_GAP_START) {
		wait_ledger__give_up(&waits->ledger, ~0ULL);
		wait_ledger__free(&waits->ledger);
	}
}

static void obey_mark(struct waits *waits, const struct mark_record *mark)
{
	if (mark->mark >= WAIT_MARK_WOKEN)
		obey_thread_mark(waits, mark);
	else if (mark->mark == WAIT_MARK_TICK)
		write_long_waits(waits, mark->time);
	else if (mark->mark == WAIT_MARK_POLLED)
		end_poll(waits, mark->value, mark->time);
	else if (mark->mark == WAIT_MARK_WAKEUPS_LOST)
		doubt_open_waits(waits, mark->time);
	else
		cut_open_waits(waits, (enum wait_mark)mark->mark, mark->time);
}

static void take_switch(struct waits *waits, const struct record_header *record,
			const struct record_header *original)
{
	struct sample_details details, original_details;
	struct sample sample, with_registers;

	if (!sample__decode(&waits->unwound, record, &sample, &details) ||
	    (record->type == PERF_RECORD_SAMPLE &&
	     !sample__decode(&waits->sources.switches->layout, original, &with_registers,
			     &original_details)))
		return;
	if (record->type == PERF_RECORD_SAMPLE)
		take_stack(waits, &sample, &with_registers);
	else if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
		switch_in(waits, &sample);
	else
		switch_out(waits, &sample,
			   record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? RUNNABLE : BLOCKED);
}

void waits__begin_file(struct waits *waits, const struct sample_layout *layout,
		       struct record_unwinder *unwinder, struct strbuf *out)
{
	waits->unwound = *layout;
	waits->unwound.sample_type &= ~(u64)PERF_SAMPLE_RAW;
	waits->writer.layout = layout;
	waits->writer.out = out;
	waits->causes.unwinder = unwinder;
	wait_objects__free(&waits->causes.objects);
	waits->last_file_time = waits->newest_time;
}

bool waits__take(struct waits *waits, const struct record_header *record,
		 const struct queued_record *original)
{
	u64 time = original->time;

	waits->newest_time = MAX(waits->newest_time, time);
	switch (record->type) {
	case RECORD_WAIT_MARK:
		obey_mark(waits, (const struct mark_record *)record);
		return true;
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		if (evlist__event_of(waits->sources.events, record) != waits->sources.switches)
			return false;
		take_switch(waits, record, original->header);
		return true;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_COMM:
		/* A new file begins with copies of the last one's, which have had their turn. */
		if (time <= waits->last_file_time)
			return false;
		/* A sum must come before its thread ends or takes another name. */
		if (record->type != PERF_RECORD_FORK)
			wait_writer__flush(&waits->writer, time);
		take_task_record(waits, record);
		return false;
	default:
		return false;
	}
}

/* A round marker lets readers pass the time of the one before, which a held wait may precede. */
bool waits__end_round(struct waits *waits)
{
	u64 oldest = wait_ledger__oldest_time(&waits->ledger);

	vec_for_each(thread, &waits->threads) {
		if (may_have_been_woken(thread) && waits->is_polled)
			oldest = MIN(oldest, thread->asleep_until);
	}
	if (oldest < waits->last_round_time)
		return false;
	waits->last_round_time = waits->newest_time;
	return true;
}

void waits__end_file(struct waits *waits)
{
	wait_ledger__give_up(&waits->ledger, ~0ULL);
	wait_writer__flush(&waits->writer, waits->newest_time);
}
