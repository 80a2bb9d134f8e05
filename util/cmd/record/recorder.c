#include "cmd/record/recorder.h"

#include <errno.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "capture/control.h"
#include "capture/offspring.h"
#include "capture/priority.h"
#include "capture/signals.h"
#include "capture/workload.h"
#include "cmd/record/arguments.h"
#include "cmd/record/attached-node.h"
#include "cmd/record/collector.h"
#include "cmd/record/dormant.h"
#include "cmd/record/helped.h"
#include "cmd/record/multiplexing.h"
#include "cmd/record/node-maps.h"
#include "cmd/record/output-files.h"
#include "cmd/record/preamble.h"
#include "cmd/record/probe-callers.h"
#include "cmd/record/python-capture.h"
#include "cmd/record/sampling.h"
#include "cmd/record/unsampled.h"

/* How often it looks for new mappings; less often if polling is slow. */
#define LOOK_INTERVAL_NS (8 * NSEC_PER_MSEC)
#define LOOK_INTERVAL_FOR_A_DESCRIPTOR_NS (20 * NSEC_PER_USEC)
#define LONGEST_LOOK_INTERVAL_NS (250 * NSEC_PER_MSEC)
/* Python takes about 10 ms to start, and its first line should have frames. */
#define LOOK_INTERVAL_FOR_PYTHON_NS NSEC_PER_MSEC
#define HASTE_FOR_PYTHON_NS (100 * NSEC_PER_MSEC)
/* Without end, looks are dear. They come sooner only while programs start, or a JVM is read. */
#define LOOK_INTERVAL_AFTER_A_MAPPING_NS (40 * NSEC_PER_MSEC)
#define HASTY_LOOK_INTERVAL_WITHOUT_END_NS (120 * NSEC_PER_MSEC)
#define HASTE_AFTER_A_MAPPING_NS (2 * NSEC_PER_SEC)
#define LARGEST_IDLE_BATCH (8UL << 20)

enum watched_slot {
	WATCHED_SIGNALS,
	WATCHED_CONTROL,
	WATCHED_EVENTS /* and on: the tracker's descriptors whose threads are alive */
};

struct recorder {
	struct record_options *options;
	struct record_result *result;
	struct signal_watch signals;
	struct control control;
	struct workload workload;
	struct counters counters;
	struct collector collector;
	struct schedule usual_schedule;
	watch_list watched;
	struct strbuf batch;
	size_t bytes_held; /* of the batch */
	struct output_files files;
	turn_readings turns;
	struct off_cpu off_cpu;
	struct node_maps nodes;
	struct argument_reader arguments;
	struct python_capture python;
	struct helped helped;
	struct dormant_processes dormant;
	struct unsampled_time unsampled;
	int_vec offspring;
	u64 start_ns, last_mapping_ns;
	size_t delays_passed;
	u64 wakeups;
	bool switch_signalled;
	bool done;
};

static struct error *open_events(struct recorder *recorder)
{
	struct collector *collector = &recorder->collector;

	*collector = (struct collector){ .options = recorder->options,
					 .counters = &recorder->counters,
					 .off_cpu = &recorder->off_cpu };
	TRY(sampling__open(recorder->options, recorder->workload.pid, &recorder->counters,
			   &collector->rings, &collector->plan));
	python_capture__attach(&recorder->python, &recorder->counters);
	off_cpu__init(&recorder->off_cpu, recorder->options, &recorder->offspring,
		      &recorder->python, collector->plan.ring_size);
	recorder->files.waits = recorder->off_cpu.waits;
	vec_push(&recorder->watched, { .fd = recorder->signals.fd, .events = POLLIN });
	vec_push(&recorder->watched, { .fd = recorder->control.fd, .events = POLLIN });
	counters__watch(&recorder->counters, recorder->options->tracker, &recorder->watched);
	return NULL;
}

static void announce(bool enabled)
{
	log_status("Events %s", enabled ? "enabled" : "disabled");
}

static void count_waits(struct recorder *recorder, bool enable)
{
	off_cpu__mark(&recorder->off_cpu, enable ? WAIT_MARK_RESUME : WAIT_MARK_PAUSE,
		      &recorder->batch);
}

static struct error *enable_events(struct recorder *recorder, bool enable)
{
	count_waits(recorder, enable);
	helped__pause(&recorder->helped, !enable);
	return counters__enable(&recorder->counters, enable);
}

static struct error *prepare(struct recorder *recorder)
{
	struct record_options *options = recorder->options;
	struct error *error, *no_ticks;

	record_options__imply(options);
	python_capture__init(&recorder->python, options);
	TRY(record_options__configure_events(options));
	probe_callers__configure(options);
	node_maps__init(&recorder->nodes, options);
	error = helped__open(&recorder->helped, options, &no_ticks);
	python_capture__note_obstacle(&recorder->python, no_ticks);
	return error;
}

static struct error *start(struct recorder *recorder)
{
	struct record_options *options = recorder->options;
	bool starts_by_exec = target__is_workload(&options->target);
	struct workload_setup setup = { .argv = options->command,
					.variables = { recorder->nodes.variable,
						       recorder->helped.helper.variable },
					.signal_mask = &recorder->signals.original_mask,
					.stdout_to_stderr = str_equal(options->output, "-"),
					.stdio = options->command_stdio,
					.ends_descendants = options->ends_descendants };
	autoclose int fifo = fifo_wait_for_reader(options->output);

	TRY(control__open(&recorder->control, options->control));
	TRY(signal_watch__open(&recorder->signals));
	if (options->command)
		TRY(workload__prepare(&recorder->workload, &setup));
	TRY(priority__raise(&recorder->usual_schedule, options->realtime_priority));
	TRY(open_events(recorder));
	warn_of_attached_node(options);
	/* Before /proc is read, so that no mapping falls between the two. */
	if (!starts_by_exec)
		TRY(counters__enable_event(&recorder->counters, options->tracker, true));
	preamble__add(output_files__prepare(&recorder->files), NULL, &recorder->batch);
	python_capture__note(&recorder->python, &recorder->batch, 0);
	TRY(output_files__open(&recorder->files, &recorder->batch));
	recorder->arguments.lists_processes = !starts_by_exec;
	if (options->before_start)
		TRY(options->before_start(options->context, recorder->workload.pid));
	TRY(off_cpu__start(&recorder->off_cpu, &recorder->counters, &recorder->batch));
	if (options->delay.starts_disabled)
		announce(false);
	else if (starts_by_exec)
		count_waits(recorder, true);
	else
		TRY(enable_events(recorder, true));
	recorder->start_ns = monotonic_ns();
	if (options->command)
		TRY(workload__start(&recorder->workload));
	if (starts_by_exec)
		off_cpu__poll(&recorder->off_cpu, &recorder->batch);
	return NULL;
}

/* This cannot wait for the end of the round, since a binary may be deleted at any moment. */
static void hold(struct recorder *recorder)
{
	/* First, since Python has no frames until then, and other binaries wait for the disk. */
	python_capture__follow(&recorder->python, &recorder->batch, recorder->bytes_held);
	argument_reader__follow(&recorder->arguments, &recorder->collector, &recorder->offspring,
				&recorder->batch, recorder->bytes_held);
	if (sink__hold_binaries(recorder->files.current, &recorder->batch, recorder->bytes_held))
		recorder->last_mapping_ns = monotonic_ns();
	node_maps__follow(&recorder->nodes, &recorder->collector.rings, &recorder->batch,
			  recorder->bytes_held);
	preamble__note_offspring(&recorder->batch, recorder->bytes_held, &recorder->offspring);
	off_cpu__follow(&recorder->off_cpu, &recorder->batch, recorder->bytes_held);
	helped__drain(&recorder->helped, &recorder->collector.losses, &recorder->batch,
		      recorder->bytes_held);
	unsampled_time__follow(&recorder->unsampled, &recorder->collector, &recorder->batch,
			       recorder->bytes_held);
	dormant_processes__wake(&recorder->dormant, recorder->files.current, &recorder->batch,
				recorder->bytes_held);
	recorder->bytes_held = recorder->batch.len;
}

/* A new binary ends the round, so that the unwinder meets its stack early. So does much from the
 * helper. */
static bool finds_new_binary(struct recorder *recorder)
{
	const struct recorded_binaries *binaries = &recorder->files.current->binaries;
	size_t known = binaries->seen.len;

	collector__take_mappings(&recorder->collector, &recorder->batch);
	hold(recorder);
	return binaries->seen.len > known || recorder->batch.len > LARGEST_IDLE_BATCH;
}

/* If a file follows the one that ends, @next_preamble gets what it must know of this round. */
static struct error *end_round(struct recorder *recorder, bool at_end, struct strbuf *next_preamble)
{
	struct collector *collector = &recorder->collector;
	struct sink *sink = recorder->files.current;
	struct strbuf *batch = &recorder->batch;

	if (at_end)
		off_cpu__mark(&recorder->off_cpu, WAIT_MARK_FLUSH, batch);
	collector__end_round(collector, at_end, batch);
	hold(recorder);
	unsampled_time__make_up(&recorder->unsampled, collector, at_end, batch);
	resync__end_round(&collector->resync, sink, &recorder->offspring, at_end, batch);
	if (at_end)
		multiplexing__store(&recorder->turns, &recorder->counters, sink, batch);
	else
		off_cpu__end_round(&recorder->off_cpu, batch);
	hold(recorder);
	recorder->bytes_held = 0;
	if (next_preamble)
		preamble__carry_over(batch, next_preamble);
	recorder->wakeups += batch->len > 0;
	/* A round promises that nothing much older follows, which the overwritten rings break. */
	if (batch->len && !collector->overwrites)
		record__add_empty(batch, RECORD_FINISHED_ROUND);
	return sink__write(sink, batch, collector->horizon);
}

/*
 * /proc is read for the new file before the old one takes its last records. A process that is gone
 * by then has all its samples in the old file, and what changes meanwhile is told to both.
 */
static struct error *switch_file(struct recorder *recorder)
{
	const struct record_options *options = recorder->options;
	struct sink *next = output_files__prepare(&recorder->files);
	struct dormant_processes dormant = { 0 };
	struct error *error;
	STRBUF(preamble);

	recorder->switch_signalled = false;
	/* A thread that sleeps through a piece has a wait in it. */
	if (options->steward && !options->off_cpu) {
		preamble__synthesize_machine(options, sink__synthesizer(next, &preamble));
		dormant_processes__gather(&dormant, options, &recorder->offspring);
	} else {
		preamble__add(next, &recorder->offspring, &preamble);
	}
	error = end_round(recorder, true, &preamble);
	dormant_processes__free(&recorder->dormant);
	recorder->dormant = dormant;
	TRY(error);
	dormant_processes__wake(&recorder->dormant, next, &preamble, 0);
	if (!recorder->files.runtimes.sifts_jit_names)
		node_maps__repeat(&recorder->nodes, &preamble);
	recorder->arguments.lists_processes = true;
	TRY(output_files__finish(&recorder->files));
	return output_files__open(&recorder->files, &preamble);
}

/* When -D next turns the events on or off; all ones for never. */
static u64 next_delay_time(const struct recorder *recorder)
{
	const u64_vec *times = &recorder->options->delay.switch_ms;

	if (recorder->delays_passed == times->len)
		return ~0ULL;
	return recorder->start_ns + times->items[recorder->delays_passed] * NSEC_PER_MSEC;
}

static struct error *follow_delays(struct recorder *recorder)
{
	while (next_delay_time(recorder) <= monotonic_ns()) {
		bool enable = ++recorder->delays_passed % 2;

		TRY(enable_events(recorder, enable));
		announce(enable);
		recorder->done |= !enable && next_delay_time(recorder) == ~0ULL;
	}
	return NULL;
}

static struct error *obey_control(struct recorder *recorder)
{
	struct control *control = &recorder->control;
	enum control_command command;

	while (!recorder->done && (command = control__next(control)) != CONTROL_NONE) {
		if (command == CONTROL_STOP) {
			TRY(enable_events(recorder, false));
			recorder->done = true;
		} else if (command != CONTROL_PING) {
			if (!control->event_name || str_equal(control->event_name, OFF_CPU_EVENT))
				count_waits(recorder, command == CONTROL_ENABLE);
			if (!control->event_name ||
			    helped__ticks(&recorder->helped, control->event_name))
				helped__pause(&recorder->helped, command != CONTROL_ENABLE);
			TRY(control__switch_events(control, &recorder->counters,
						   command == CONTROL_ENABLE));
			announce(command == CONTROL_ENABLE);
		}
		control__acknowledge(control);
	}
	recorder->watched.items[WATCHED_CONTROL].fd = control->fd;
	return NULL;
}

static void take_signals(struct recorder *recorder)
{
	int signal_number;

	while ((signal_number = signal_watch__next(&recorder->signals))) {
		if (signal_number == SIGUSR2) {
			recorder->switch_signalled = recorder->options->rotation.given;
		} else if (signal_number == SIGCHLD) {
			off_cpu__poll(&recorder->off_cpu, &recorder->batch);
			recorder->done |= workload__reap(&recorder->workload, false) &&
					  !recorder->options->steward;
		} else {
			recorder->result->stop_signal = signal_number;
			recorder->done = true;
		}
	}
}

static u64 look_interval(const struct recorder *recorder)
{
	u64 least = LONGEST_LOOK_INTERVAL_NS;

	if (python_capture__awaits_command(&recorder->python) &&
	    monotonic_ns() < recorder->start_ns + HASTE_FOR_PYTHON_NS)
		least = LOOK_INTERVAL_FOR_PYTHON_NS;
	else if (!recorder->options->steward)
		least = LOOK_INTERVAL_NS;
	else if (monotonic_ns() <
		 MAX(recorder->last_mapping_ns, recorder->start_ns) + HASTE_AFTER_A_MAPPING_NS)
		least = LOOK_INTERVAL_AFTER_A_MAPPING_NS;
	else if (recorder->files.runtimes.wants_haste)
		least = HASTY_LOOK_INTERVAL_WITHOUT_END_NS;
	return MIN(MAX(least, recorder->watched.len * LOOK_INTERVAL_FOR_A_DESCRIPTOR_NS),
		   LONGEST_LOOK_INTERVAL_NS);
}

/* Without end, a command's children are followed after it is gone. */
static bool target_has_ended(struct recorder *recorder)
{
	struct steward *steward = recorder->options->steward;

	if (!watch_list__forget_exited(&recorder->watched, WATCHED_EVENTS) &&
	    (target__is_attached(&recorder->options->target) ||
	     (steward && recorder->workload.exited)))
		return true;
	return steward && steward->is_over && steward->is_over(steward);
}

/* Clears @is_idle if anything but the passing of time has woken it. */
static struct error *wait_for_work(struct recorder *recorder, bool *is_idle)
{
	struct pollfd *watched = recorder->watched.items;
	u64 now = monotonic_ns();
	u64 deadline = MIN(now + look_interval(recorder), next_delay_time(recorder));
	u64 switch_time = output_files__switch_time(&recorder->files);
	struct timespec timeout = { 0 };
	int nr_ready;

	/* A file that its first records fill waits for samples, or files would never end. */
	if (switch_time)
		deadline = MIN(deadline, switch_time);
	timeout.tv_nsec = deadline > now ? (long)(deadline - now) : 0;
	nr_ready = ppoll(watched, recorder->watched.len, &timeout, NULL);
	if (nr_ready < 0 && errno != EINTR)
		return error__system(errno, "cannot wait for samples");
	*is_idle = !nr_ready && (!switch_time || monotonic_ns() < switch_time);
	if (watched[WATCHED_SIGNALS].revents)
		take_signals(recorder);
	if (watched[WATCHED_CONTROL].revents)
		TRY(obey_control(recorder));
	recorder->done |= target_has_ended(recorder);
	return follow_delays(recorder);
}

static bool is_at_size_limit(const struct recorder *recorder)
{
	u64 limit = recorder->options->max_size;
	u64 written = limit ? output_files__bytes_written(&recorder->files) : 0;

	if (!limit || written < limit)
		return false;
	log_status("[ perf record: perf size limit reached (%llu KB), stopping session ]",
		   written >> 10);
	return true;
}

static struct error *record(struct recorder *recorder)
{
	for (;;) {
		bool is_idle = false;

		TRY(wait_for_work(recorder, &is_idle));
		if (recorder->done)
			break;
		if (is_idle &&
		    !collector__is_due(&recorder->collector,
				       recorder->files.runtimes.wants_haste) &&
		    !finds_new_binary(recorder))
			continue;
		TRY(end_round(recorder, false, NULL));
		if (is_at_size_limit(recorder))
			break;
		if (recorder->switch_signalled ||
		    output_files__switch_time(&recorder->files) <= monotonic_ns())
			TRY(switch_file(recorder));
	}
	TRY(enable_events(recorder, false));
	TRY(end_round(recorder, true, NULL));
	return output_files__finish(&recorder->files);
}

static void print_summary(const struct recorder *recorder)
{
	const struct output_files *files = &recorder->files;
	const struct sink_totals *totals = &files->totals;
	const double megabyte = 1 << 20;
	STRBUF(compression);
	STRBUF(name);

	if (recorder->options->compression_level)
		strbuf__addf(&compression, ", compressed (original %.3f MB, ratio is %.3f)",
			     (double)files->uncompressed_bytes / megabyte,
			     (double)files->uncompressed_bytes / (double)files->bytes);
	if (!recorder->options->steward)
		log_status("[ perf record: Woken up %llu times to write data ]",
			   MAX(recorder->wakeups, 1));
	collector__warn(&recorder->collector, recorder->result->samples,
			recorder->result->lost_samples);
	off_cpu__warn_of_doubts(&recorder->off_cpu);
	helped__warn(&recorder->helped);
	python_capture__warn(&recorder->python, recorder->helped.helper.channel);
	if (totals->throttles)
		log_warning("the kernel paused sampling %llu times, so the profile undercounts; "
			    "use a lower -F",
			    totals->throttles);
	if (recorder->options->steward)
		return;
	if (!recorder->options->output_is_scratch)
		strbuf__addf(&name, " %s%s", recorder->options->output,
			     output_files__are_timestamped(files) ? ".<timestamp>" : "");
	log_status("[ perf record: Captured and wrote %.3f MB%s (%llu samples)%s ]",
		   (double)files->bytes / megabyte, strbuf__str(&name), totals->samples,
		   strbuf__str(&compression));
}

static void take_exit_status(const struct workload *workload, struct record_result *result)
{
	result->exit_status = workload__exit_status(workload);
	result->wait_status = workload->wait_status;
	result->usage = workload->usage;
	result->wall_ns = workload->exit_ns - workload->start_ns;
	if (WIFSIGNALED(workload->wait_status) && !result->stop_signal)
		log_status("%s: %s", workload->name, strsignal(WTERMSIG(workload->wait_status)));
}

/* The status of a workload that outlives the recording, and is asked to end, is not ours. */
static void end_workload(struct recorder *recorder)
{
	struct workload *workload = &recorder->workload;

	if (workload->started && workload__reap(workload, false))
		take_exit_status(workload, recorder->result);
	else
		workload__end(workload, &recorder->signals);
}

static void release(struct recorder *recorder)
{
	collector__free(&recorder->collector);
	counters__close(&recorder->counters);
	end_workload(recorder);
	node_maps__free(&recorder->nodes);
	argument_reader__free(&recorder->arguments);
	helped__close(&recorder->helped);
	unsampled_time__free(&recorder->unsampled);
	dormant_processes__free(&recorder->dormant);
	python_capture__free(&recorder->python);
	workload__free(&recorder->workload);
	output_files__free(&recorder->files);
	off_cpu__free(&recorder->off_cpu);
	vec_free(&recorder->turns);
	priority__restore(&recorder->usual_schedule);
	strbuf__free(&recorder->batch);
	vec_free(&recorder->offspring);
	vec_free(&recorder->watched);
	control__close(&recorder->control);
	signal_watch__close(&recorder->signals);
}

struct error *recorder__run(struct record_options *options, struct record_result *result)
{
	struct recorder recorder = { .options = options,
				     .result = result,
				     .signals = { .fd = -1, .with_usr2 = true },
				     .files.options = options };
	struct error *error;

	*result = (struct record_result){ 0 };
	error = prepare(&recorder) ?: start(&recorder);
	if (!error) {
		error = record(&recorder);
		result->samples = recorder.files.totals.samples;
		result->lost_samples =
			MAX(recorder.collector.losses.total, recorder.files.totals.lost);
		if (!error && recorder.workload.exited && !result->stop_signal)
			offspring__warn(&recorder.counters, options->tracker,
					recorder.workload.name);
		if (!error)
			print_summary(&recorder);
		else if (!recorder.files.is_pipe && !error->remedy)
			error = error__remedy(error, "the recording has stopped, and what was "
						     "written before can be read");
	}
	release(&recorder);
	return error;
}
