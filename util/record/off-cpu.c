#include "record/off-cpu.h"

#include "base/log.h"
#include "capture/diagnose.h"
#include "record/sleepers.h"

/* Of a sample, besides its copy of the stack: mostly a call chain and registers. */
#define LARGEST_PLAIN_SAMPLE 2048
#define FEWEST_WAKEUPS_WARNED_OF 10
#define SEARCH_INTERVAL_NS NSEC_PER_SEC

static bool suits_tracepoints(clockid_t clock)
{
	return clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW;
}

static void warn_of_limits(const struct record_options *options)
{
	const struct privileges privileges = privileges_of_self();
	bool has_stacks = !options->switches->attr.exclude_kernel;
	struct error *cause;

	if (has_stacks && options->wakeups)
		return;
	cause = privileges__check(&privileges,
				  has_stacks ? PARANOID_RAW_TRACEPOINTS : PARANOID_KERNEL);
	if (!cause && has_stacks && !suits_tracepoints(options->clock.id))
		cause = error__remedy(error__new("tracepoints cannot use the clock that -k names"),
				      "use -k monotonic");
	if (!cause)
		cause = error__new(has_stacks ?
					   "the tracepoint sched:sched_wakeup is out of reach" :
					   "the kernel refuses to sample context switches");
	error__warn(error__context(
		cause, has_stacks ? "a woken thread counts as blocked until it runs" :
				    "waits are recorded for each thread, without stacks"));
}

void off_cpu__init(struct off_cpu *off_cpu, const struct record_options *options)
{
	*off_cpu = (struct off_cpu){ .options = options };
	if (!options->off_cpu)
		return;
	off_cpu->waits = waits__new(&(struct wait_sources){
		&options->evlist, options->switches, options->wakeups, options->woken_tid_offset,
		target__is_cpu_wide(&options->target) });
	evlist__for_each(evsel, &options->evlist)
		off_cpu->largest_record = MAX(off_cpu->largest_record,
					      evsel->attr.sample_stack_user + LARGEST_PLAIN_SAMPLE);
	off_cpu->last_tick = evsel__now(options->switches);
	warn_of_limits(options);
}

void off_cpu__mark(const struct off_cpu *off_cpu, enum wait_mark mark, struct strbuf *batch)
{
	if (off_cpu->waits)
		wait_mark__add(batch, mark, evsel__now(off_cpu->options->switches));
}

static void search_for_sleepers(struct off_cpu *off_cpu, const int_vec *offspring,
				struct strbuf *batch)
{
	const struct evsel *switches = off_cpu->options->switches;
	const struct target *target = &off_cpu->options->target;
	autovec int_vec pids = { 0 };

	if (target__is_cpu_wide(target)) {
		running_processes(&pids);
	} else {
		/* Only a thread whose switch in we will see may start a wait. */
		bool whole_processes =
			offspring && switches->attr.inherit && !target->tids.len && !target->user;

		vec_for_each(thread, &target->threads) {
			if (whole_processes)
				vec_push(&pids, thread->pid);
			else if (!target->user)
				sleepers__add(switches, thread->pid, thread->tid, batch);
		}
		for (size_t i = 0; whole_processes && i < offspring->len; i++)
			vec_push(&pids, offspring->items[i]);
		int_vec__normalize(&pids);
	}
	vec_for_each(pid, &pids)
		sleepers__add(switches, *pid, 0, batch);
	off_cpu->last_search = evsel__now(switches);
	off_cpu->owes_search = false;
}

struct error *off_cpu__attach(struct off_cpu *off_cpu, const struct counters *counters,
			      struct strbuf *batch)
{
	const struct record_options *options = off_cpu->options;

	if (!off_cpu->waits)
		return NULL;
	if (options->wakeups)
		TRY(counters__enable_event(counters, options->wakeups, true));
	TRY(counters__enable_event(counters, options->switches, true));
	search_for_sleepers(off_cpu, NULL, batch);
	return NULL;
}

/* The time of the last record before the ring became too full for the largest one. */
static u64 last_safe_time(const struct off_cpu *off_cpu, const struct ring *ring,
			  const char *records, const char *end)
{
	const struct evlist *events = &off_cpu->options->evlist;
	const struct record_header *record;
	size_t used = off_cpu->largest_record;
	u64 time = off_cpu->last_tick;

	while ((record = record__next(&records, end)) && used < ring->size) {
		const struct evsel *evsel = evlist__event_of(events, record);

		time = evsel ? sample_layout__time(&evsel->layout, record) : time;
		used += record->size;
	}
	return time;
}

void off_cpu__drain(struct off_cpu *off_cpu, struct ring *ring, struct strbuf *batch)
{
	size_t start = batch->len;
	size_t least_room = ring__drain(ring, batch);

	if (!off_cpu->waits || least_room > off_cpu->largest_record)
		return;
	wait_mark__add(batch, WAIT_MARK_GAP_START,
		       last_safe_time(off_cpu, ring, strbuf__str(batch) + start,
				      strbuf__str(batch) + batch->len));
	off_cpu__mark(off_cpu, WAIT_MARK_GAP_END, batch);
	off_cpu->owes_search = true;
}

void off_cpu__end_round(struct off_cpu *off_cpu, const int_vec *offspring, struct strbuf *batch)
{
	if (!off_cpu->waits)
		return;
	if (off_cpu->owes_search && off_cpu->last_tick >= off_cpu->last_search + SEARCH_INTERVAL_NS)
		search_for_sleepers(off_cpu, offspring, batch);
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
	/* Where CPUs are free, a woken thread runs within microseconds, and nothing is amiss. */
	if (off_cpu->options->wakeups && totals->unseen_wakeups >= FEWEST_WAKEUPS_WARNED_OF &&
	    totals->runnable_ns > totals->blocked_ns / 10)
		log_warning("the CPUs were busy, and %llu waits count as blocked until the thread "
			    "ran, because this kernel hid what woke it; -a sees every wake-up",
			    totals->unseen_wakeups);
}

void off_cpu__free(struct off_cpu *off_cpu)
{
	waits__free(steal(off_cpu->waits));
}
