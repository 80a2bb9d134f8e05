#include "cmd/stat/counting.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/process.h"
#include "cmd/stat/event-set.h"
#include "format/event/kinds.h"

#define NEVER UINT64_MAX
#define TARGET_CHECK_NS (100 * NSEC_PER_MSEC)

struct counted_run {
	struct counting *counting;
	const struct stat_options *options;
	struct workload workload;
	struct counters *counters;
	struct snapshot now, at_last_interval;

	u64 start_ns;
	u64 delay_end_ns, interval_end_ns, timeout_ns; /* or NEVER */
	u64 nr_intervals;
	bool reached_limit; /* of --timeout or --interval-count */
	bool must_stop;
};

static u64 after_ms(u64 from_ns, s64 milliseconds)
{
	return milliseconds > 0 ? from_ns + (u64)milliseconds * NSEC_PER_MSEC : NEVER;
}

static void start_clocks(struct counted_run *run)
{
	run->start_ns = monotonic_ns();
	run->delay_end_ns = NEVER;
	run->interval_end_ns = after_ms(run->start_ns, run->options->interval_ms);
	run->timeout_ns = after_ms(run->start_ns, run->options->timeout_ms);
}

static struct error *take_snapshot(struct counted_run *run)
{
	run->now.times.elapsed_ns = monotonic_ns() - run->start_ns;
	return snapshot__read(&run->now, run->counters);
}

static void add_to_tally(const struct counting *counting, struct mean_counts *means,
			 const struct snapshot *since, const struct snapshot *now)
{
	const struct count_source source = { &counting->options->evlist,
					     &counting->options->target,
					     &counting->slots,
					     &counting->scopes,
					     counting->row_of_event.items,
					     counting->options->no_scale };

	mean_counts__add(means, &source, since, now);
}

static void note_usage(struct run_times *times, const struct workload *workload)
{
	times->user_ns = timeval_ns(workload->usage.ru_utime);
	times->system_ns = timeval_ns(workload->usage.ru_stime);
	times->has_usage = true;
}

static void close_counters(struct counting *counting)
{
	counters__close(&counting->counters);
	counter_slots__free(&counting->slots);
	scopes__free(&counting->scopes);
}

struct error *counting__attach(struct counting *counting, const struct workload *workload)
{
	__cleanup(cpu_topology__free) struct cpu_topology topology = { 0 };
	const struct stat_options *options = counting->options;

	close_counters(counting);
	TRY(event_set__open(counting->options, workload->pid, &counting->counters));
	counting->kernel_was_denied |= counting->counters.kernel_was_denied;
	counter_slots__take(&counting->slots, &counting->counters,
			    options->recording || options->aggregation == AGGREGATE_THREAD);
	if (aggregation__joins_cpus(options->aggregation))
		cpu_topology__read_host(&topology, &counting->slots.cpus, options->cache_level);
	return scopes__find(&counting->scopes, &counting->slots, options->aggregation, &topology);
}

struct error *counting__collect(struct counting *counting, const struct workload *workload)
{
	struct snapshot now = { .times.elapsed_ns = workload->exit_ns - workload->start_ns };
	struct error *error = snapshot__read(&now, &counting->counters);

	note_usage(&now.times, workload);
	snapshot__supply_switches(&now, &counting->counters, &workload->usage);
	if (!error)
		add_to_tally(counting, &counting->means, &(struct snapshot){ 0 }, &now);
	vec_free(&now.readings);
	close_counters(counting);
	return error;
}

static struct error *hand_on_readings(struct counted_run *run)
{
	struct counting *counting = run->counting;

	return counting->after_reading ? counting->after_reading(counting, &run->now) : NULL;
}

static struct error *end_interval(struct counted_run *run)
{
	struct output *out = run->counting->intervals;
	struct snapshot *last = &run->at_last_interval;
	struct mean_counts means = { 0 };
	const struct stat_view view = { run->options, &run->counting->metrics, &means,
					++run->nr_intervals, run->now.times.elapsed_ns };

	add_to_tally(run->counting, &means, last, &run->now);
	if (out) {
		stat_view__print(&view, &out->text);
		output__flush(out);
		run->must_stop |= out->error_code != 0;
	}
	mean_counts__free(&means);
	last->times = run->now.times;
	last->readings.len = 0;
	vec_append(&last->readings, run->now.readings.items, run->now.readings.len);
	return hand_on_readings(run);
}

static struct error *meet_deadlines(struct counted_run *run)
{
	const struct stat_options *options = run->options;
	u64 now_ns = monotonic_ns();

	if (now_ns >= run->delay_end_ns) {
		TRY(counters__enable(run->counters, true));
		start_clocks(run);
		log_status("Events enabled");
	}
	run->reached_limit = now_ns >= run->timeout_ns;
	if (now_ns < run->interval_end_ns)
		return NULL;
	/* The last interval is printed when the run ends. */
	run->reached_limit = run->nr_intervals + 1 == options->interval_count;
	if (run->reached_limit)
		return NULL;
	TRY(take_snapshot(run));
	TRY(end_interval(run));
	/* Intervals stay on their grid, so that a late one does not shift the rest. */
	while (run->interval_end_ns <= now_ns)
		run->interval_end_ns = after_ms(run->interval_end_ns, options->interval_ms);
	return NULL;
}

/* The first signal is for the command to act on. A second one ends the wait for it. */
static void take_signals(struct counted_run *run)
{
	struct run_outcome *outcome = &run->counting->outcome;
	struct signalfd_siginfo info;

	while (read(run->counting->signals->fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD)
			continue;
		run->must_stop |= outcome->stop_signal || !run->workload.pid;
		outcome->stop_signal = (int)info.ssi_signo;
		/* What the terminal sends has reached the command too. */
		if (run->workload.pid && !run->workload.exited && info.ssi_code != SI_KERNEL)
			kill(run->workload.pid, outcome->stop_signal);
	}
}

static void wait_until(struct counted_run *run, u64 deadline_ns)
{
	const struct control *control = run->must_stop ? NULL : run->counting->control;
	struct pollfd watched[] = { { run->counting->signals->fd, POLLIN, 0 },
				    { control ? control->fd : -1, POLLIN, 0 } };
	u64 now_ns = monotonic_ns(), left_ns = deadline_ns > now_ns ? deadline_ns - now_ns : 0;
	struct timespec left = { (time_t)(left_ns / NSEC_PER_SEC), (long)(left_ns % NSEC_PER_SEC) };

	ppoll(watched, ARRAY_SIZE(watched), deadline_ns == NEVER ? NULL : &left, NULL);
	take_signals(run);
}

static bool thread_is_alive(int tid)
{
	char state = thread__stat(tid, tid).state;

	return state && state != 'Z';
}

static bool any_process_is_alive(const int_vec *pids)
{
	vec_for_each(pid, pids) {
		if (thread_is_alive(*pid) || thread_status_number(*pid, "Threads") > 1)
			return true;
	}
	return false;
}

static bool target_is_alive(const struct target *target)
{
	if (any_process_is_alive(&target->pids) || any_process_is_alive(&target->descendants))
		return true;
	vec_for_each(tid, &target->tids) {
		if (thread_is_alive(*tid))
			return true;
	}
	return !target__is_attached(target);
}

static struct error *obey_control(struct counted_run *run)
{
	struct control *control = run->counting->control;
	enum control_command command;

	while (control && (command = control__next(control))) {
		if (command == CONTROL_ENABLE || command == CONTROL_DISABLE) {
			TRY(control__switch_events(control, run->counters,
						   command == CONTROL_ENABLE));
			log_status("Events %s", command == CONTROL_ENABLE ? "enabled" : "disabled");
		}
		if (command == CONTROL_STOP)
			run->must_stop = run->counting->outcome.told_to_stop = true;
		control__acknowledge(control);
	}
	return NULL;
}

static struct error *wait_for_end(struct counted_run *run)
{
	bool polls_target = !run->workload.pid && target__is_attached(&run->options->target);

	while (!run->must_stop && !run->reached_limit) {
		u64 deadline_ns =
			MIN(run->delay_end_ns, MIN(run->interval_end_ns, run->timeout_ns));
		u64 check_ns = polls_target ? monotonic_ns() + TARGET_CHECK_NS : NEVER;

		wait_until(run, MIN(deadline_ns, check_ns));
		if (run->workload.pid ? workload__reap(&run->workload, false) :
					!target_is_alive(&run->options->target))
			break;
		TRY(obey_control(run));
		TRY(meet_deadlines(run));
	}
	return NULL;
}

static void end_workload(struct counted_run *run)
{
	struct run_outcome *outcome = &run->counting->outcome;
	struct workload *workload = &run->workload;
	bool we_end_it = !workload->exited;

	if (!workload->started)
		return;
	if (we_end_it) {
		run->must_stop = true;
		kill(workload->pid, SIGTERM);
		while (!outcome->stop_signal && !workload__reap(workload, false))
			wait_until(run, NEVER);
	}
	if (!workload->exited)
		return;
	/* Beside -p or -t the command only sets the duration, so its times are not the target's. */
	if (!target__is_attached(&run->options->target))
		note_usage(&run->now.times, workload);
	if (we_end_it && workload__exit_status(workload) == 128 + SIGTERM)
		return;
	outcome->exit_status = workload__exit_status(workload);
	outcome->killed_by =
		WIFSIGNALED(workload->wait_status) ? WTERMSIG(workload->wait_status) : 0;
}

static struct error *start(struct counted_run *run)
{
	const struct stat_options *options = run->options;
	const struct workload_setup setup = { .argv = options->command,
					      .signal_mask = &run->counting->signals->original_mask,
					      .stdout_to_stderr =
						      stat_options__record_to_stdout(options) };

	if (options->command)
		TRY(workload__prepare(&run->workload, &setup));
	TRY(counting__attach(run->counting, &run->workload));
	if (run->counting->before_start)
		TRY(run->counting->before_start(run->counting));
	if (options->delay_ms)
		log_status("Events disabled");
	else if (!event_set__starts_on_exec(options))
		TRY(counters__enable(run->counters, true));
	start_clocks(run);
	if (options->delay_ms > 0) {
		run->delay_end_ns = after_ms(run->start_ns, options->delay_ms);
		run->interval_end_ns = run->timeout_ns = NEVER;
	}
	return options->command ? workload__start(&run->workload) : NULL;
}

static struct error *count(struct counted_run *run)
{
	TRY(start(run));
	TRY(wait_for_end(run));
	/* What still runs would go on counting while the counters are read one by one. */
	if (!run->workload.exited || !target__is_workload(&run->options->target))
		TRY(counters__enable(run->counters, false));
	return take_snapshot(run);
}

static bool counted_whole_command(const struct counted_run *run)
{
	const struct stat_options *options = run->options;

	return run->workload.exited && target__is_workload(&options->target) &&
	       !options->delay_ms && !options->control;
}

struct error *counting__run(struct counting *counting)
{
	struct counted_run run = { .counting = counting,
				   .options = counting->options,
				   .counters = &counting->counters };
	struct error *error;

	counting->outcome = (struct run_outcome){ 0 };
	error = count(&run);
	end_workload(&run);
	if (!error) {
		if (run.options->interval_ms)
			error = end_interval(&run);
		if (counted_whole_command(&run))
			snapshot__supply_switches(&run.now, run.counters, &run.workload.usage);
		add_to_tally(counting, &counting->means, &(struct snapshot){ 0 }, &run.now);
		if (!run.options->interval_ms)
			error = hand_on_readings(&run);
	}
	workload__free(&run.workload);
	close_counters(counting);
	vec_free(&run.now.readings);
	vec_free(&run.at_last_interval.readings);
	return error;
}

static void spread_over_cgroups(struct counting *counting)
{
	const str_vec *cgroups = &counting->options->each_cgroup;
	struct evlist *evlist = &counting->options->evlist;
	size_t nr_metrics = counting->metrics.len;
	u32 nr_events = evlist__count(evlist);

	for (size_t i = 1; i < cgroups->len; i++) {
		metrics__repeat(&counting->metrics, nr_metrics, evlist__count(evlist));
		evlist__repeat(evlist, nr_events);
	}
	evlist__for_each(evsel, evlist)
		evsel->cgroup = xstrdup(cgroups->items[evsel->index / nr_events]);
}

struct error *counting__prepare(struct counting *counting)
{
	TRY(metrics__bind(&counting->metrics, counting->options));
	TRY(event_set__complete(counting->options));
	if (counting->options->each_cgroup.len)
		spread_over_cgroups(counting);
	evlist__link_kinds(&counting->options->evlist, NULL);
	event_set__assign_rows(counting->options, &counting->row_of_event);
	return NULL;
}

void counting__print(const struct counting *counting, struct strbuf *out)
{
	const struct stat_view view = { counting->options, &counting->metrics,
					.means = &counting->means };

	stat_view__print(&view, out);
}

void counting__free(struct counting *counting)
{
	close_counters(counting);
	metrics__free(&counting->metrics);
	vec_free(&counting->row_of_event);
	mean_counts__free(&counting->means);
}
