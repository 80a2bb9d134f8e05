#include "cmd/trace/tracer.h"

#include <errno.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/log.h"
#include "base/output-file.h"
#include "capture/event-clock.h"
#include "capture/live-stream.h"
#include "capture/offspring.h"
#include "capture/signals.h"
#include "capture/workload.h"
#include "cmd/record/host-features.h"
#include "cmd/record/preamble.h"
#include "cmd/record/unwinding.h"
#include "cmd/trace/live-events.h"
#include "cmd/trace/trace-run.h"
#include "format/data/tracing-data.h"
#include "model/machine/jit.h"
#include "model/machine/sweep.h"

/* A call takes 200 bytes, and a CPU can make a million in a second. */
#define LARGEST_DEFAULT_RING (16UL << 20)
#define SMALLEST_DEFAULT_RING (2UL << 20)
#define ALL_DEFAULT_RINGS (128UL << 20)
#define ROOM_FOR_STACK_COPIES 4
#define ROUND_MS 20
#define MOST_WAITING_BYTES (128UL << 20)
/* On a terminal, a call that takes this long is shown while it waits. */
#define PATIENCE_NS NSEC_PER_SEC
/* The machine is cleaned when it has doubled in size, and grown by this much besides. */
#define GROWTH_NOT_WORTH_CLEANING 2048

struct tracer {
	struct trace_options *options;
	struct trace_result *result;
	struct signal_watch signals;
	struct workload workload;
	struct trace_run run;
	struct live_stream stream;
	struct unwinding *unwinding; /* with --call-graph auto; else NULL */
	struct python_capture no_python;
	size_t size_after_sweep;
};

static struct error *map_rings(struct tracer *tracer)
{
	const struct record_options *record = &tracer->options->record;
	size_t factor = evlist__sample_type(&record->evlist) & PERF_SAMPLE_STACK_USER ?
				ROOM_FOR_STACK_COPIES :
				1;
	size_t asked = record->ring_size, size = factor * LARGEST_DEFAULT_RING;

	while (size > SMALLEST_DEFAULT_RING &&
	       size * tracer->stream.counters.nr_cpus > factor * ALL_DEFAULT_RINGS)
		size /= 2;
	return rings__map(&tracer->stream.rings, &tracer->stream.counters, asked ? asked : size,
			  !asked);
}

static struct error *open_session(struct tracer *tracer)
{
	struct record_options *record = &tracer->options->record;
	__cleanup(features__free) struct feature_set features = { 0 };
	struct evlist *evlist = &record->evlist;
	struct trace_run *run = &tracer->run;

	if (run->events.has_stacks)
		features__describe_host(&features);
	if (tracer->options->selection.tracepoints.len)
		TRY(tracing_data__collect(evlist,
					  features__begin(&features, FEATURE_TRACING_DATA)));
	if (run->events.has_stacks && record->call_graph.mode == CALL_GRAPH_AUTO) {
		tracer->unwinding = unwinding__new(record, &tracer->no_python);
		evlist = &tracer->unwinding->unwinder.rewritten_events;
		vec_for_each(ring, &tracer->stream.rings)
			ring->copy_record = add_without_unused_stack;
	}
	session__open_live(&run->session, &tracer->options->session, evlist, &features);
	evlist__for_each(evsel, evlist) {
		struct event_use *use = &run->events.uses.items[evsel->index];

		if (use->kind == HIT_TRACEPOINT)
			use->syscall = syscall_table__adopt_format(&run->syscalls, evsel->format);
	}
	return NULL;
}

static void feed(struct tracer *tracer, const struct strbuf *records)
{
	struct buffer_source source = buffer_source__over(records);

	session__feed(&tracer->run.session, &tracer->run.follower.tool, &source.source);
}

/* The events must be enabled already, so that nothing falls between /proc and their records. */
static void read_proc(struct tracer *tracer)
{
	const struct record_options *record = &tracer->options->record;
	struct follower *follower = &tracer->run.follower;
	STRBUF(records);
	struct synthesizer synthesizer = { &records, .layout = &record->tracker->layout };

	follower__meet_target(follower);
	if (tracer->run.events.has_stacks) {
		preamble__synthesize(record, synthesizer, NULL);
	} else {
		vec_for_each(tracee, &follower->tracees.all)
			synthesize_comm(&synthesizer, (*tracee)->pid, (*tracee)->tid,
					(*tracee)->comm);
	}
	if (tracer->unwinding)
		unwinding__take_proc(tracer->unwinding, &records);
	feed(tracer, &records);
}

static struct error *start(struct tracer *tracer)
{
	struct record_options *record = &tracer->options->record;
	struct workload_setup setup = { .argv = record->command,
					.signal_mask = &tracer->signals.original_mask };
	autoclose int fifo = fifo_wait_for_reader(tracer->options->output);

	TRY(trace_run__init(&tracer->run, tracer->options));
	TRY(signal_watch__open(&tracer->signals));
	if (record->command)
		TRY(workload__prepare(&tracer->workload, &setup));
	TRY(target__resolve(&record->target, tracer->workload.pid));
	TRY(live_events__add(&tracer->run.events, tracer->options));
	TRY(counters__attach(&tracer->stream.counters, &record->evlist, &record->target,
			     tracer->workload.pid, COUNTERS_SAMPLE));
	TRY(map_rings(tracer));
	TRY(open_session(tracer));
	TRY(trace_run__start(&tracer->run));
	TRY(live_stream__start(
		&tracer->stream,
		(struct live_stream_setup){ record->tracker, ROUND_MS, MOST_WAITING_BYTES, 0 }));
	/* Before the exec, so that it has its arguments and a duration too. */
	TRY(counters__enable(&tracer->stream.counters, true));
	/* Until now some tracepoints were on and others off. */
	tracer->run.follower.start = event_clock_now(TRACE_CLOCK);
	read_proc(tracer);
	log_debug("tracing with %u tracepoints and %zu KiB for each CPU; the kernel's filter is %s",
		  evlist__count(&record->evlist), vec_last(&tracer->stream.rings).size >> 10,
		  record->tracker->filter ?: "empty");
	return record->command ? workload__start(&tracer->workload) : NULL;
}

/* A trace may go on for days, and no line needs the names and maps of the dead. */
static void sweep(struct tracer *tracer)
{
	struct session *session = &tracer->run.session;
	struct machine *machine = &session->machine;
	autofree bool *is_map_used = xcalloc(machine->maps.len, sizeof(bool));
	struct comm_table old = threads__renew_comms(&machine->threads);

	comms__free(&old);
	workers__forget_code(&session->workers);
	machine__sweep(machine, is_map_used);
	if (tracer->unwinding)
		record_unwinder__sweep(&tracer->unwinding->unwinder);
	tracer->size_after_sweep = machine__size(machine);
}

/* Returns false once the tracees that were attached to are gone. */
static bool take_records(struct tracer *tracer)
{
	const struct strbuf *records = live_stream__take_all(&tracer->stream);
	struct machine *machine = &tracer->run.session.machine;

	machine__reread_jitdumps(machine);
	if (tracer->unwinding)
		records = unwinding__take_rounds(tracer->unwinding, records,
						 tracer->stream.has_ended);
	feed(tracer, records);
	if (machine__size(machine) > 2 * tracer->size_after_sweep + GROWTH_NOT_WORTH_CLEANING)
		sweep(tracer);
	return !tracer->stream.has_ended;
}

/* Returns whether the trace goes on. */
static bool take_signals(struct tracer *tracer)
{
	int signal_number;

	while ((signal_number = signal_watch__next(&tracer->signals))) {
		if (signal_number != SIGCHLD)
			tracer->result->stop_signal = signal_number;
	}
	return !tracer->result->stop_signal && !workload__reap(&tracer->workload, false);
}

static struct error *trace(struct tracer *tracer)
{
	struct pollfd watched[] = { { tracer->signals.fd, POLLIN, 0 },
				    { tracer->stream.ready_fd, POLLIN, 0 } };
	bool is_watched = isatty(tracer->run.output.fd);

	while (!follower__is_done(&tracer->run.follower)) {
		u64 now;

		if (poll(watched, ARRAY_SIZE(watched), -1) < 0 && errno != EINTR)
			return error__system(errno, "cannot wait for system calls");
		now = event_clock_now(TRACE_CLOCK);
		if ((watched[0].revents && !take_signals(tracer)) || !take_records(tracer))
			break;
		if (is_watched)
			follower__announce_before(&tracer->run.follower,
						  now - MIN(now, PATIENCE_NS));
		output__flush(&tracer->run.output);
	}
	tracer->run.follower.end = event_clock_now(TRACE_CLOCK);
	TRY(counters__enable(&tracer->stream.counters, false));
	live_stream__stop(&tracer->stream);
	take_records(tracer);
	follower__finish(&tracer->run.follower, tracer->run.follower.end);
	return NULL;
}

/* The kernel's LOST records leave out the last losses, and its counters can overstate. */
static void report_losses(struct tracer *tracer)
{
	const struct follower *follower = &tracer->run.follower;
	__cleanup(losses__free) struct losses losses = { 0 };
	STRBUF(unused);
	u64 lost;

	if (follower->epoch && !follower__is_done(follower))
		losses__add_records(&losses, &tracer->stream.counters, 1, &unused);
	lost = MAX(losses.total, follower->nr_lost) + follower->nr_dropped;
	if (lost || follower->nr_untimed)
		log_warning(
			"lost %llu events (%.2f%%) because the buffers filled up, so calls are "
			"missing and %llu have no duration; use a larger -m, a narrower -e, or -o",
			lost, 100.0 * (double)lost / (double)(lost + follower->nr_samples),
			follower->nr_untimed);
}

static void release(struct tracer *tracer)
{
	struct workload *workload = &tracer->workload;

	live_stream__close(&tracer->stream);
	if (workload__reap(workload, false) && !tracer->result->stop_signal) {
		tracer->result->exit_status = workload__exit_status(workload);
		if (WIFSIGNALED(workload->wait_status))
			log_status("%s: %s", workload->name,
				   strsignal(WTERMSIG(workload->wait_status)));
	}
	workload__end(workload, &tracer->signals);
	workload__free(workload);
	trace_run__free(&tracer->run);
	unwinding__free(tracer->unwinding);
	signal_watch__close(&tracer->signals);
}

struct error *tracer__run(struct trace_options *options, struct trace_result *result)
{
	struct tracer tracer = { .options = options, .result = result, .signals.fd = -1 };
	struct error *error;

	*result = (struct trace_result){ 0 };
	error = start(&tracer);
	if (!error)
		error = trace(&tracer);
	if (!error)
		trace_run__print_summary(&tracer.run);
	error = error__first(error, trace_run__close_output(&tracer.run));
	if (!error && tracer.run.events.has_stacks)
		session__warn_of_stacks(&tracer.run.session);
	if (!error)
		report_losses(&tracer);
	if (!error && tracer.workload.exited && !result->stop_signal)
		offspring__warn(&tracer.stream.counters, options->record.tracker,
				tracer.workload.name);
	release(&tracer);
	return error;
}
