#include "cmd/trace/tracer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/log.h"
#include "base/output-file.h"
#include "capture/event-clock.h"
#include "capture/live-stream.h"
#include "capture/offspring.h"
#include "capture/signals.h"
#include "capture/workload.h"
#include "cmd/trace/follower.h"
#include "format/data/order.h"

/* A call takes 200 bytes, and a CPU can make a million in a second. */
#define LARGEST_DEFAULT_RING (16UL << 20)
#define SMALLEST_DEFAULT_RING (2UL << 20)
#define ALL_DEFAULT_RINGS (128UL << 20)
#define ROUND_MS 20
#define MOST_WAITING_BYTES (128UL << 20)
/* On a terminal, a call that takes this long is shown while it waits. */
#define PATIENCE_NS NSEC_PER_SEC

struct tracer {
	struct trace_options *options;
	struct trace_result *result;
	struct signal_watch signals;
	struct workload workload;
	struct syscall_table syscalls;
	struct call_events events;
	struct live_stream stream;
	struct order_queue queue;
	struct follower follower;
	struct output output;
	/* Outside these times some tracepoints are on and others off. */
	u64 start, end;
};

static struct error *map_rings(struct tracer *tracer)
{
	size_t asked = tracer->options->ring_size, size = LARGEST_DEFAULT_RING;

	while (size > SMALLEST_DEFAULT_RING &&
	       size * tracer->stream.counters.nr_cpus > ALL_DEFAULT_RINGS)
		size /= 2;
	return rings__map(&tracer->stream.rings, &tracer->stream.counters, asked ? asked : size,
			  !asked);
}

/* A file that is there already is kept, as NAME.old. */
static struct error *open_output(const char *path, int *fd)
{
	autofree char *old = NULL;
	struct stat status;

	if (!path || str_equal(path, "-")) {
		*fd = path ? STDOUT_FILENO : STDERR_FILENO;
		return NULL;
	}
	TRY(output_spares_recording(path));
	old = xasprintf("%s.old", path);
	if (lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size) {
		TRY(output_spares_recording(old));
		if (rename(path, old))
			return error__system(errno, "cannot keep %s as %s", path, old);
	}
	*fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	return *fd < 0 ? error__system(errno, "cannot write %s", path) : NULL;
}

static struct error *start(struct tracer *tracer)
{
	struct trace_options *options = tracer->options;
	struct workload_setup setup = { .argv = options->command,
					.signal_mask = &tracer->signals.original_mask };
	autoclose int fifo = fifo_wait_for_reader(options->output);

	TRY(syscall_table__init(&tracer->syscalls, &options->selection));
	TRY(signal_watch__open(&tracer->signals));
	if (options->command)
		TRY(workload__prepare(&tracer->workload, &setup));
	TRY(target__resolve(&options->target, tracer->workload.pid));
	TRY(call_events__init(&tracer->events, &tracer->syscalls, options));
	TRY(counters__attach(&tracer->stream.counters, &tracer->events.evlist, &options->target,
			     tracer->workload.pid, COUNTERS_SAMPLE));
	TRY(map_rings(tracer));
	TRY(open_output(options->output, &tracer->output.fd));
	TRY(live_stream__start(&tracer->stream,
			       (struct live_stream_setup){ evlist__at(&tracer->events.evlist, 0),
							   ROUND_MS, MOST_WAITING_BYTES, 0 }));
	follower__init(&tracer->follower, options, &tracer->events, &tracer->output);
	/* Before the exec, so that it has its arguments and a duration too. */
	TRY(counters__enable(&tracer->stream.counters, true));
	tracer->start = event_clock_now(TRACE_CLOCK);
	follower__meet_target(&tracer->follower);
	log_debug("tracing with %u tracepoints and %zu KiB for each CPU; the kernel's filter is %s",
		  evlist__count(&tracer->events.evlist), vec_last(&tracer->stream.rings).size >> 10,
		  evlist__at(&tracer->events.evlist, 0)->filter ?: "empty");
	return options->command ? workload__start(&tracer->workload) : NULL;
}

static void follow(struct tracer *tracer, size_t nr_released)
{
	for (size_t i = 0; i < nr_released && !follower__is_done(&tracer->follower); i++) {
		const struct queued_record *record = &tracer->queue.records.items[i];

		if (record->header->type != PERF_RECORD_SAMPLE ||
		    (record->time >= tracer->start && record->time <= tracer->end))
			follower__take(&tracer->follower, record->header, record->time);
	}
}

/* Returns false once the tracees that were attached to are gone. */
static bool take_records(struct tracer *tracer)
{
	const struct sample_layout *layout = call_events__layout(&tracer->events);
	struct record_source *source = &tracer->stream.source;
	struct record record;

	while (source->next(source, &record)) {
		if (record.header->type == RECORD_FINISHED_ROUND)
			follow(tracer, order__end_round(&tracer->queue));
		else
			order__add(&tracer->queue, &record,
				   sample_layout__time(layout, record.header));
	}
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
	bool is_watched = isatty(tracer->output.fd);

	while (!follower__is_done(&tracer->follower)) {
		u64 now;

		if (poll(watched, ARRAY_SIZE(watched), -1) < 0 && errno != EINTR)
			return error__system(errno, "cannot wait for system calls");
		now = event_clock_now(TRACE_CLOCK);
		if ((watched[0].revents && !take_signals(tracer)) || !take_records(tracer))
			break;
		if (is_watched)
			follower__announce_before(&tracer->follower, now - MIN(now, PATIENCE_NS));
		output__flush(&tracer->output);
	}
	tracer->end = event_clock_now(TRACE_CLOCK);
	TRY(counters__enable(&tracer->stream.counters, false));
	live_stream__stop(&tracer->stream);
	take_records(tracer);
	follower__finish(&tracer->follower, tracer->end);
	return NULL;
}

/* The kernel's LOST records leave out the last losses, and its counters can overstate. */
static void report_losses(struct tracer *tracer)
{
	const struct follower *follower = &tracer->follower;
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
	follower__free(&tracer->follower);
	order__free(&tracer->queue);
	call_events__free(&tracer->events);
	syscall_table__free(&tracer->syscalls);
	signal_watch__close(&tracer->signals);
}

struct error *tracer__run(struct trace_options *options, struct trace_result *result)
{
	struct tracer tracer = {
		.options = options, .result = result, .signals.fd = -1, .end = UINT64_MAX
	};
	struct error *error;

	*result = (struct trace_result){ 0 };
	error = start(&tracer);
	if (!error)
		error = trace(&tracer);
	if (!error && (options->summary_only || options->with_summary))
		call_summary__print(&tracer.follower.summary, options->errno_summary,
				    &tracer.output);
	error = error__first(error, output__finish(&tracer.output));
	if (!error)
		report_losses(&tracer);
	if (!error && tracer.workload.exited && !result->stop_signal)
		offspring__warn(&tracer.stream.counters, evlist__at(&tracer.events.evlist, 0),
				tracer.workload.name);
	if (tracer.output.fd > STDERR_FILENO && close(tracer.output.fd))
		error = error__first(error,
				     error__system(errno, "cannot write %s", options->output));
	release(&tracer);
	return error;
}
