#include "analysis/waits/history.h"

#include "base/search.h"
#include "base/text.h"
#include "format/abi/unsampled.h"

static u32 add_thread(struct wait_history *history, s32 pid, s32 tid)
{
	hashmap__put(&history->thread_by_tid, (u32)tid, 0, (u32)history->threads.len);
	vec_push(&history->threads,
		 { .pid = pid, .tid = tid, .comm = NO_ID, .parent = NO_ID, .first = ~0ULL });
	return (u32)history->threads.len - 1;
}

static u32 find_thread(struct wait_history *history, s32 pid, s32 tid)
{
	u32 index = hashmap__get(&history->thread_by_tid, (u32)tid, 0);

	return index != NO_ID ? index : add_thread(history, pid, tid);
}

static u32 meet(struct wait_history *history, const struct thread_snapshot *seen, u64 from, u64 to)
{
	u32 index = find_thread(history, seen->pid, seen->tid);
	struct thread_history *thread = &history->threads.items[index];

	thread->comm = seen->comm;
	thread->first = MIN(thread->first, from);
	thread->last = MAX(thread->last, to);
	if (!thread->programs.len || vec_last(&thread->programs).program != seen->program ||
	    vec_last(&thread->programs).process_comm != seen->process_comm)
		vec_push(&thread->programs, { from, seen->program, seen->process_comm });
	return index;
}

static enum wait_kind kind_of(const struct wait_cause *cause, struct wait_idiom idiom)
{
	static const enum wait_kind by_object[NR_WAITED_OBJECTS] = {
		[OBJECT_FILE] = WAIT_FILE,     [OBJECT_PIPE] = WAIT_PIPE,
		[OBJECT_SOCKET] = WAIT_SOCKET, [OBJECT_THREAD] = WAIT_THREAD_END,
		[OBJECT_CHILD] = WAIT_CHILD,
	};
	static const enum wait_kind by_waker[NR_WAKER_KINDS] = {
		[WAKER_TIMER] = WAIT_TIMER, [WAKER_DISK] = WAIT_DISK, [WAKER_NETWORK] = WAIT_NETWORK
	};

	if (cause->object == OBJECT_FUTEX && idiom.joins_thread)
		return WAIT_THREAD_END;
	if (cause->object == OBJECT_FUTEX && idiom.sleeps)
		return WAIT_TIMER;
	if (cause->object == OBJECT_FUTEX)
		return WAIT_LOCK;
	if (by_waker[cause->waker] || by_object[cause->object])
		return by_waker[cause->waker] ?: by_object[cause->object];
	if (str_ends_with(cause->call, "nanosleep"))
		return WAIT_TIMER;
	return *cause->call || cause->waker ? WAIT_CALL : WAIT_UNKNOWN;
}

bool wait_reason__is_timed(const struct wait_history *history, const struct wait_reason *reason)
{
	const struct wait_idiom *idiom = &wait_history__place(history, reason->place)->idiom;

	/* The JVM, for one, wakes now and then to try its lock again. */
	return reason->kind == WAIT_TIMER ||
	       (reason->kind == WAIT_LOCK && reason->waker_kind == WAKER_TIMER &&
		idiom->lock_kind != LOCK_MUTEX && idiom->lock_kind != LOCK_READ_WRITE);
}

/* The C library's conditions and rwlocks each wait on two futexes, which share eight bytes. */
static u32 add_lock(struct code_places *places, const char *name, struct wait_idiom idiom)
{
	const char *plus = strrchr(name, '+'), *number = plus ? plus + 1 : name;
	autofree char *first = NULL;

	if (idiom.parks || idiom.joins_thread)
		return code_places__add_text(places, "");
	if ((idiom.lock_kind == LOCK_CONDITION || idiom.lock_kind == LOCK_READ_WRITE) &&
	    str_starts_with(number, "0x"))
		first = xasprintf("%.*s%#llx", (int)(number - name), name,
				  strtoull(number, NULL, 16) & ~7ULL);
	return code_places__add_text(places, first ?: name);
}

static u32 reason_of(struct wait_history *history, const struct session_event *event,
		     const struct wait_cause *cause)
{
	struct code_places *places = &history->places;
	u32 place = code_places__of_sample(places, event);
	struct wait_idiom idiom = wait_history__place(history, place)->idiom;
	bool is_futex = cause->object == OBJECT_FUTEX;
	const struct wait_reason reason = {
		.kind = event->state == STATE_RUNNABLE ? WAIT_CPU : kind_of(cause, idiom),
		.place = place,
		.call = code_places__add_text(places, cause->call),
		.object = is_futex ? add_lock(places, cause->object_name, idiom) :
				     code_places__add_text(places, cause->object_name),
		.process = is_futex && !cause->is_shared ? (u32)event->sample.pid : 0,
		.program = is_futex ? event->thread->program : 0,
		.waker_kind = cause->waker,
		.waker_place = code_places__of_waker(places, event, cause),
		.stranger = code_places__add_text(places, cause->waker_name),
		.never_ended = cause->goes_on,
	};

	return intern__add(&history->reasons, &reason, sizeof(reason));
}

/* Without wake-ups, one wait can come as a blocked part and a part in an unknown state. */
static bool continues_last(const struct wait_history *history, struct thread_history *thread,
			   const struct wait_span *span)
{
	struct wait_span *last = thread->spans.len ? &vec_last(&thread->spans) : NULL;
	const struct wait_reason *before = last ? wait_history__reason(history, last) : NULL;
	const struct wait_reason *now = wait_history__reason(history, span);

	if (!last || last->end != span->start || before->kind != now->kind ||
	    before->place != now->place)
		return false;
	*last = (struct wait_span){ last->start, span->end, span->reason, span->waker };
	return true;
}

static void take_wait(struct wait_history *history, const struct session_event *event)
{
	const struct wait_cause cause = wait_cause__decode(&event->sample);
	u64 end = event->wait_end, start = end - MIN(end, event->sample.period);
	struct wait_span span = { start, end, reason_of(history, event, &cause), NO_ID };
	struct thread_history *thread;
	u32 index;

	if (event->waker)
		span.waker = meet(history, event->waker, cause.summed ? ~0ULL : end,
				  cause.summed ? 0 : end);
	index = meet(history, event->thread, event->wait_start, end);
	thread = &history->threads.items[index];
	thread->time[event->state] += end - start;
	history->has_wakers |= cause.waker != WAKER_UNKNOWN;
	history->has_sums |= cause.summed != 0;
	if (cause.summed)
		vec_push(&thread->sums, { span, cause.summed });
	else if (!continues_last(history, thread, &span))
		vec_append(&thread->spans, &span, 1);
}

static void take_sample(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct wait_history *history = container_of(tool, struct wait_history, tool);
	const struct sample *sample = &event->sample;
	struct thread_history *thread;
	u32 index;

	if (event->state != STATE_RUNNING) {
		take_wait(history, event);
		return;
	}
	/* A thread's time on the CPU is known from its waits. */
	if (sample->tid <= 0 || sample->pid == UNSAMPLED_PID ||
	    (event->evsel->index && !evsel__is_clock(event->evsel)))
		return;
	index = meet(history, event->thread, sample->time, sample->time);
	thread = &history->threads.items[index];
	thread->sampled_time += evsel__is_clock(event->evsel) ? sample->period : 0;
	vec_push(&thread->samples,
		 { sample->time, sample->period, code_places__of_sample(&history->places, event) });
}

static void meet_in_machine(struct wait_history *history, s32 pid, s32 tid, u64 time)
{
	struct machine *machine = &history->session->machine;
	struct thread_snapshot seen =
		machine__snapshot(machine, threads__get(&machine->threads, pid, tid));

	meet(history, &seen, time, time);
}

static void take_record(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct wait_history *history = container_of(tool, struct wait_history, tool);
	u64 time = event->sample.time;
	struct comm_record comm;
	struct task_record task;

	if (!time || event->sample.pid == UNSAMPLED_PID ||
	    (session->options->time &&
	     !time_ranges__contain(&session->selection.time_ranges, time)))
		return;
	if (event->record->type == PERF_RECORD_COMM && record__decode_comm(event->record, &comm)) {
		meet_in_machine(history, comm.pid, comm.tid, time);
	} else if (event->record->type == PERF_RECORD_EXIT &&
		   record__decode_task(event->record, &task)) {
		meet_in_machine(history, task.pid, task.tid, time);
	} else if (event->record->type == PERF_RECORD_FORK &&
		   record__decode_task(event->record, &task)) {
		u32 child;

		meet_in_machine(history, task.parent_pid, task.parent_tid, time);
		child = add_thread(history, task.pid, task.tid);
		history->threads.items[child].parent =
			hashmap__get(&history->thread_by_tid, (u32)task.parent_tid, 0);
		meet_in_machine(history, task.pid, task.tid, time);
	}
}

static int compare_spans(const void *a, const void *b)
{
	return COMPARE(((const struct wait_span *)a)->end, ((const struct wait_span *)b)->end);
}

static bool is_in_order(const struct thread_history *thread)
{
	for (size_t i = 1; i < thread->spans.len; i++) {
		if (thread->spans.items[i].end < thread->spans.items[i - 1].end)
			return false;
	}
	return true;
}

/* Nothing was recorded between two runs of a recorder, and one of them may be without waits. */
static bool has_gaps(const struct sequence *sequence)
{
	vec_for_each(piece, &sequence->pieces) {
		if (piece->origin != sequence->pieces.items[0].origin || !sequence->is_whole)
			return true;
	}
	return false;
}

/* What is left of a thread's life is exact, unless waits are missing from it. */
static void conclude(struct wait_history *history)
{
	const struct session_totals *totals = &history->session->totals;
	/* A range counts only the part of a sum that is sure to lie in it. */
	bool may_lack_waits = totals->lost_in_rings || totals->lost_samples ||
			      has_gaps(&history->session->sequence) ||
			      (history->has_sums && history->session->options->time);

	history->first = ~0ULL;
	vec_for_each(thread, &history->threads) {
		u64 waited = thread->time[STATE_BLOCKED] + thread->time[STATE_RUNNABLE] +
			     thread->time[STATE_UNKNOWN];
		u64 life, rest;

		thread->first = MIN(thread->first, thread->last);
		life = thread->last - thread->first;
		rest = life - MIN(life, waited);
		thread->time[STATE_RUNNING] =
			may_lack_waits ? MIN(rest, thread->sampled_time) : rest;
		thread->time[STATE_UNKNOWN] += rest - thread->time[STATE_RUNNING];
		if (!is_in_order(thread))
			vec_sort(&thread->spans, compare_spans);
		history->first = thread->last ? MIN(history->first, thread->first) : history->first;
		history->last = MAX(history->last, thread->last);
	}
	history->first = MIN(history->first, history->last);
}

struct error *wait_history__read(struct wait_history *history, struct session *session)
{
	*history = (struct wait_history){ .session = session,
					  .tool = { .sample = take_sample,
						    .record = take_record,
						    .frames.with_symbols = true,
						    .stacks.stands_alone = true,
						    .inlines = TRISTATE_NO,
						    .wants_wakers = true } };
	if (!session->selection.waits)
		return error__remedy(error__new("%s has no waits", session->reader.name),
				     "record with --off-cpu, or run 'perf waits -- COMMAND'");
	TRY(session__run(session, &history->tool));
	conclude(history);
	return NULL;
}

const char *wait_history__title(const struct wait_history *history, const struct program_run *run)
{
	const struct thread_table *threads = &history->session->machine.threads;
	const char *title = programs__find(&threads->programs, run->program).title;
	const char *name = comms__name(&threads->comms, run->process_comm);

	/* A process that has renamed itself has said what it is. */
	return title && str_starts_with(title, name) ? title : name;
}

const char *wait_history__thread_name(const struct wait_history *history, u32 index)
{
	const struct thread_history *thread = &history->threads.items[index];

	if (thread->pid == thread->tid && thread->comm == vec_last(&thread->programs).process_comm)
		return wait_history__title(history, &vec_last(&thread->programs));
	return comms__name(&history->session->machine.threads.comms, thread->comm);
}

size_t thread_history__spans_until(const struct thread_history *thread, u64 time)
{
	return vec_count_until(&thread->spans, end, time);
}

void wait_history__free(struct wait_history *history)
{
	vec_for_each(thread, &history->threads) {
		vec_free(&thread->spans);
		vec_free(&thread->samples);
		vec_free(&thread->programs);
		vec_free(&thread->sums);
	}
	vec_free(&history->threads);
	code_places__free(&history->places);
	intern__free(&history->reasons);
	hashmap__free(&history->thread_by_tid);
}
