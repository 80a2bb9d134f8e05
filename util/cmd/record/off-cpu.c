#include "cmd/record/off-cpu.h"

#include "base/clock.h"
#include "base/log.h"
#include "capture/diagnose.h"
#include "capture/event-clock.h"
#include "cmd/record/preamble.h"
#include "cmd/record/sleepers.h"

#define SEARCH_INTERVAL_NS NSEC_PER_SEC
/* However many threads there are, polling them takes at most one part in so many of a CPU. */
#define POLL_COST_DIVISOR 20
#define LEAST_WARNED_UNKNOWN_PERCENT 1

typedef VEC(struct target_thread) thread_list;

static struct error *open_wakeups(struct off_cpu *off_cpu, size_t ring_size)
{
	const struct record_options *options = off_cpu->options;
	const struct privileges privileges = privileges_of_self();
	struct error *cause;

	if (options->switches->attr.exclude_kernel) {
		cause = privileges__check(&privileges, PARANOID_KERNEL);
		return error__context(
			cause ? cause : error__new("the kernel refuses to sample context switches"),
			"waits have no wakers, and those under 10 ms no stacks");
	}
	cause = privileges__check(&privileges, PARANOID_RAW_TRACEPOINTS);
	if (!cause && options->clock.id != CLOCK_MONOTONIC &&
	    options->clock.id != CLOCK_MONOTONIC_RAW)
		cause = error__remedy(error__new("tracepoints cannot use the clock that -k names"),
				      "use -k monotonic");
	if (!cause)
		cause = wakeups__open(&off_cpu->wakeups, options->switches, &options->target,
				      ring_size, tristate_or(options->wakers, true));
	if (!cause)
		return NULL;
	wakeups__close(&off_cpu->wakeups);
	return error__context(cause,
			      "wake-ups are not seen, so waits have no wakers, and each thread's "
			      "runnable time is shared out among them");
}

void off_cpu__init(struct off_cpu *off_cpu, const struct record_options *options,
		   const int_vec *offspring, struct python_capture *python, size_t ring_size)
{
	const struct wakeups *wakeups = &off_cpu->wakeups;

	*off_cpu = (struct off_cpu){ .options = options, .offspring = offspring, .python = python };
	if (!options->off_cpu)
		return;
	error__warn(open_wakeups(off_cpu, ring_size));
	if (wakeups->waker_event && python->bpf)
		error__warn(
			python_bpf__attach_to_wakers(python->bpf, &wakeups->in_targets.counters));
	/* In a pid namespace, a thread's wake-ups are told apart only once it has switched out. */
	off_cpu->polls = !wakeups->is_open || wakeups->needs_global_ids;
	off_cpu->waits = waits__new(&(struct wait_sources){
		.events = &options->evlist,
		.switches = options->switches,
		.waker_event = wakeups->waker_event,
		.threshold_ns = options->off_cpu_threshold_ns,
		.sees_wakeups = wakeups->is_open,
		.needs_global_ids = wakeups->needs_global_ids,
		.sees_threads_after_exit = target__is_cpu_wide(&options->target) });
	off_cpu->last_tick = evsel__now(options->switches);
}

/* Of a user's threads, we may be refused some. */
static void add_watched_threads(const struct off_cpu *off_cpu, thread_list *threads)
{
	const struct counters *counters = off_cpu->counters;
	const int *fds = counters__of(counters, off_cpu->options->switches);

	for (size_t slot = 0; slot < counters->target->threads.len; slot++) {
		if (fds[slot] >= 0)
			vec_push(threads, *counters__thread(counters, slot));
	}
}

/* The targets' threads: @with_offspring all in their processes and in those they have started. */
static void list_threads(const struct off_cpu *off_cpu, bool with_offspring, thread_list *threads)
{
	const struct target *target = &off_cpu->options->target;
	autovec int_vec pids = { 0 };
	autovec int_vec tids = { 0 };

	if (with_offspring || target__is_cpu_wide(target))
		preamble__list_processes(target, off_cpu->offspring, &pids);
	else
		add_watched_threads(off_cpu, threads);
	vec_for_each(pid, &pids) {
		tids.len = 0;
		process_threads(*pid, &tids);
		vec_for_each(tid, &tids)
			vec_push(threads, { *pid, *tid });
	}
}

/* The marks bear the time @at, or for 0 the times of reading. */
static void poll_threads(struct off_cpu *off_cpu, u64 at, struct strbuf *batch)
{
	const struct evsel *switches = off_cpu->options->switches;
	autovec thread_list threads = { 0 };
	u64 start, end, cpu_time;

	if (!off_cpu->polls)
		return;
	cpu_time = clock_now_ns(CLOCK_THREAD_CPUTIME_ID);
	start = at ? at : evsel__now(switches);
	list_threads(off_cpu, switches->attr.inherit, &threads);
	vec_for_each(thread, &threads)
		sleepers__poll(switches, thread->pid, thread->tid, at, batch);
	end = at ? at : evsel__now(switches);
	wait_mark__add(batch, WAIT_MARK_POLLED, end, .value = start);
	off_cpu->next_poll =
		end + POLL_COST_DIVISOR * (clock_now_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_time);
}

void off_cpu__poll(struct off_cpu *off_cpu, struct strbuf *batch)
{
	poll_threads(off_cpu, 0, batch);
}

static void take_wakeups(struct off_cpu *off_cpu, struct strbuf *batch)
{
	off_cpu->polls |= !wakeups__drain(&off_cpu->wakeups, batch);
}

/* Each of these marks cuts the open waits, so their states must be known as of that moment. */
void off_cpu__mark(struct off_cpu *off_cpu, enum wait_mark mark, struct strbuf *batch)
{
	u64 now;

	if (!off_cpu->waits)
		return;
	now = evsel__now(off_cpu->options->switches);
	take_wakeups(off_cpu, batch);
	poll_threads(off_cpu, now, batch);
	wait_mark__add(batch, mark, now);
}

static void search_for_sleepers(struct off_cpu *off_cpu, bool has_started, struct strbuf *batch)
{
	const struct evsel *switches = off_cpu->options->switches;
	const struct target *target = &off_cpu->options->target;
	autovec thread_list threads = { 0 };

	/* Only a thread whose switch in we will see may start a wait. */
	list_threads(off_cpu,
		     has_started && switches->attr.inherit && !target->tids.len && !target->user,
		     &threads);
	vec_for_each(thread, &threads)
		sleepers__add(switches, off_cpu->python, thread->pid, thread->tid, batch);
	off_cpu->last_search = evsel__now(switches);
	off_cpu->owes_search = false;
}

struct error *off_cpu__start(struct off_cpu *off_cpu, const struct counters *counters,
			     struct strbuf *batch)
{
	const struct record_options *options = off_cpu->options;

	if (!off_cpu->waits)
		return NULL;
	off_cpu->counters = counters;
	TRY(wakeups__start(&off_cpu->wakeups));
	if (!target__is_workload(&options->target)) {
		TRY(counters__enable_event(counters, options->switches, true));
		search_for_sleepers(off_cpu, false, batch);
	}
	off_cpu__poll(off_cpu, batch);
	return NULL;
}

void off_cpu__follow(struct off_cpu *off_cpu, struct strbuf *batch, size_t start)
{
	const struct evsel *switches = off_cpu->options->switches;

	if (off_cpu->waits && switches->attr.exclude_kernel && switches->is_unwound_early)
		long_waits__read(&off_cpu->long_waits, off_cpu->options, off_cpu->python, batch,
				 start);
}

void off_cpu__mark_gap(struct off_cpu *off_cpu, const struct loss *gap, struct strbuf *batch)
{
	if (!off_cpu->waits)
		return;
	wait_mark__add(batch, WAIT_MARK_GAP_START, gap->since);
	wait_mark__add(batch, WAIT_MARK_GAP_END, gap->until);
	off_cpu->owes_search = true;
}

void off_cpu__end_round(struct off_cpu *off_cpu, struct strbuf *batch)
{
	if (!off_cpu->waits)
		return;
	take_wakeups(off_cpu, batch);
	if (off_cpu->owes_search && off_cpu->last_tick >= off_cpu->last_search + SEARCH_INTERVAL_NS)
		search_for_sleepers(off_cpu, true, batch);
	if (evsel__now(off_cpu->options->switches) >= off_cpu->next_poll)
		off_cpu__poll(off_cpu, batch);
	off_cpu->last_tick = evsel__now(off_cpu->options->switches);
	wait_mark__add(batch, WAIT_MARK_TICK, off_cpu->last_tick);
}

void off_cpu__warn_of_doubts(const struct off_cpu *off_cpu)
{
	const struct wait_totals *totals = off_cpu->waits ? waits__totals(off_cpu->waits) : NULL;

	if (!totals)
		return;
	if (totals->spoiled)
		log_warning("at least %llu waits are cut short or left out, because the buffers "
			    "filled up while they lasted; use a larger -m",
			    totals->spoiled);
	if (totals->unknown_ns > totals->waited_ns / 100 * LEAST_WARNED_UNKNOWN_PERCENT)
		log_warning("for %.0f%% of the waiting time, it is unknown whether the thread was "
			    "blocked or waited for a CPU",
			    100.0 * (double)totals->unknown_ns / (double)totals->waited_ns);
}

void off_cpu__free(struct off_cpu *off_cpu)
{
	wakeups__close(&off_cpu->wakeups);
	long_waits__free(&off_cpu->long_waits);
	waits__free(steal(off_cpu->waits));
}
