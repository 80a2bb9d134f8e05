#include "record/recorder.h"

#include <poll.h>

#include "base/log.h"
#include "base/text.h"
#include "capture/ring.h"
#include "capture/signals.h"
#include "capture/workload.h"
#include "record/sink.h"
#include "symbol/symbol-lists.h"

/* A kill loses at most what the rings gathered in this time. */
#define DRAIN_INTERVAL_MS 250
#define DEFAULT_RING_SIZE (512UL << 10)
/* Room for a tenth of a second of samples that carry a copy of the stack. */
#define SAMPLES_IN_A_LARGE_RING 512

struct recorder {
	struct record_options *options;
	struct record_result *result;
	struct signal_watch signals;
	struct workload workload;
	struct counters counters;
	ring_list rings;
	VEC(struct pollfd) watched; /* the signals, then each event that is alive */
	struct strbuf batch;
	struct sink sink;
	u64 wakeups;
	u64 lost;
};

static size_t choose_ring_size(const struct record_options *options)
{
	size_t size = DEFAULT_RING_SIZE;

	if (options->ring_size)
		return options->ring_size;
	while (options->call_graph.mode >= CALL_GRAPH_DWARF &&
	       size < (size_t)options->call_graph.stack_size * SAMPLES_IN_A_LARGE_RING)
		size *= 2;
	return size;
}

static struct error *open_events(struct recorder *recorder)
{
	struct record_options *options = recorder->options;
	struct counters *counters = &recorder->counters;

	TRY(counters__attach(counters, &options->evlist, &options->target, recorder->workload.pid,
			     COUNTERS_SAMPLE));
	if (counters->kernel_was_denied)
		log_warning("time in the kernel is not measured, since kernel.perf_event_paranoid "
			    "is %d; set it to 1, or run as root, to see it",
			    counters->paranoid_level);
	TRY(rings__map(&recorder->rings, counters, choose_ring_size(options), !options->ring_size));
	vec_push(&recorder->watched, { .fd = recorder->signals.fd, .events = POLLIN });
	for (size_t slot = 0; slot < counters__per_event(counters); slot++) {
		if (counters->fds.items[slot] >= 0)
			vec_push(&recorder->watched,
				 { .fd = counters->fds.items[slot], .events = POLLIN });
	}
	return NULL;
}

static void synthesize_start(struct recorder *recorder)
{
	const struct record_options *options = recorder->options;
	struct synthesizer synthesizer = sink__synthesizer(&recorder->sink, &recorder->batch);
	autovec int_vec pids = { 0 };
	bool sees_kernel = false;

	evlist__for_each(evsel, &options->evlist)
		sees_kernel |= !evsel->attr.exclude_kernel;
	if (sees_kernel)
		synthesize_kernel(&synthesizer, running_kernel_address("_text"));
	if (!target__is_attached(&options->target)) {
		synthesize_comm(&synthesizer, recorder->workload.pid, recorder->workload.pid,
				"perf-exec");
		return;
	}
	vec_for_each(thread, &options->target.threads)
		vec_push(&pids, thread->pid);
	int_vec__normalize(&pids);
	vec_for_each(pid, &pids)
		synthesize_process(&synthesizer, *pid);
}

static struct error *start(struct recorder *recorder)
{
	struct record_options *options = recorder->options;
	struct workload_setup setup = { options->command, &recorder->signals.original_mask,
					str_equal(options->output, "-"), options->command_stdio };

	TRY(signal_watch__open(&recorder->signals));
	if (options->command)
		TRY(workload__prepare(&recorder->workload, &setup));
	TRY(open_events(recorder));
	/* Before /proc is read, so that no mapping falls between the two. */
	if (target__is_attached(&options->target))
		TRY(counters__enable(&recorder->counters, true));
	synthesize_start(recorder);
	TRY(sink__open(&recorder->sink, options->output, &recorder->batch));
	if (options->before_start)
		TRY(options->before_start(options->context, recorder->workload.pid));
	return options->command ? workload__start(&recorder->workload) : NULL;
}

static struct error *drain(struct recorder *recorder)
{
	vec_for_each(ring, &recorder->rings)
		ring__drain(ring, &recorder->batch);
	if (!recorder->batch.len)
		return NULL;
	recorder->wakeups++;
	record__add_empty(&recorder->batch, RECORD_FINISHED_ROUND);
	return sink__write(&recorder->sink, &recorder->batch);
}

/* Returns false when the recording should end. */
static bool wait_for_records(struct recorder *recorder)
{
	size_t alive = 1;
	int signal_number;

	poll(recorder->watched.items, recorder->watched.len, DRAIN_INTERVAL_MS);
	while (recorder->watched.items[0].revents &&
	       (signal_number = signal_watch__next(&recorder->signals))) {
		if (signal_number != SIGCHLD)
			recorder->result->stop_signal = signal_number;
		else if (workload__reap(&recorder->workload, false))
			return false;
	}
	for (size_t i = 1; i < recorder->watched.len; i++) {
		if (!(recorder->watched.items[i].revents & (POLLHUP | POLLERR)))
			recorder->watched.items[alive++] = recorder->watched.items[i];
	}
	recorder->watched.len = alive;
	return !recorder->result->stop_signal &&
	       (alive > 1 || !target__is_attached(&recorder->options->target));
}

static u64 read_lost(int fd, u64 read_format)
{
	u64 words[5];
	ssize_t size = fd >= 0 && read_format & FORMAT_LOST && !(read_format & PERF_FORMAT_GROUP) ?
			       read(fd, words, sizeof(words)) :
			       0;

	return size > 0 ? words[(size_t)size / sizeof(u64) - 1] : 0;
}

/* The kernel writes a LOST record only before a later record, so the final count is asked for. */
static void add_lost_counts(struct recorder *recorder)
{
	const struct counters *counters = &recorder->counters;

	evlist__for_each(evsel, counters->evlist) {
		u64 lost = 0;
		size_t start;

		for (size_t slot = 0; slot < counters__per_event(counters); slot++)
			lost += read_lost(counters__of(counters, evsel)[slot],
					  evsel->attr.read_format);
		if (!lost)
			continue;
		start = record__begin(&recorder->batch, PERF_RECORD_LOST_SAMPLES, 0);
		strbuf__add_u64(&recorder->batch, lost);
		sample_layout__add_trailer(&evsel->layout,
					   &(struct sample){ .id = evsel->ids.items[0] },
					   &recorder->batch);
		record__end(&recorder->batch, start);
		recorder->lost += lost;
	}
}

static struct error *record(struct recorder *recorder)
{
	while (wait_for_records(recorder))
		TRY(drain(recorder));
	TRY(counters__enable(&recorder->counters, false));
	add_lost_counts(recorder);
	TRY(drain(recorder));
	return sink__finish(&recorder->sink);
}

static void print_summary(const struct recorder *recorder)
{
	const struct sink_totals *totals = &recorder->sink.totals;
	const struct writer *writer = &recorder->sink.writer;
	const double megabyte = 1 << 20;
	u64 lost = MAX(recorder->lost, totals->lost);
	STRBUF(compression);

	recorder->result->samples = totals->samples;
	recorder->result->lost_samples = lost;
	if (recorder->options->compression_level)
		strbuf__addf(&compression, ", compressed (original %.3f MB, ratio is %.3f)",
			     (double)writer->uncompressed_size / megabyte,
			     (double)writer->uncompressed_size / (double)writer->data_size);
	log_status("[ perf record: Woken up %llu times to write data ]", MAX(recorder->wakeups, 1));
	if (lost)
		log_warning("lost %llu samples (%.2f%%) because the buffers filled up; use a "
			    "larger -m or a lower -F",
			    lost, 100.0 * (double)lost / (double)(lost + totals->samples));
	if (totals->throttles)
		log_warning("the kernel paused sampling %llu times, so the profile undercounts; "
			    "use a lower -F",
			    totals->throttles);
	log_status("[ perf record: Captured and wrote %.3f MB %s (%llu samples)%s ]",
		   (double)writer->data_size / megabyte, recorder->options->output, totals->samples,
		   strbuf__str(&compression));
}

/* A workload that outlives the recording is asked to end. A further signal stops the waiting. */
static void end_workload(struct recorder *recorder)
{
	struct workload *workload = &recorder->workload;
	bool ended_itself = workload__reap(workload, false);

	if (ended_itself) {
		recorder->result->exit_status = workload__exit_status(workload);
		recorder->result->wait_status = workload->wait_status;
		recorder->result->usage = workload->usage;
		recorder->result->wall_ns = workload->exit_ns - workload->start_ns;
	}
	if (ended_itself || !workload->started)
		return;
	kill(workload->pid, SIGTERM);
	while (!workload__reap(workload, false)) {
		int signal_number;

		poll(recorder->watched.items, 1, -1);
		signal_number = signal_watch__next(&recorder->signals);
		if (signal_number && signal_number != SIGCHLD)
			break;
	}
}

struct error *recorder__run(struct record_options *options, struct record_result *result)
{
	struct recorder recorder = { .options = options, .result = result, .signals.fd = -1 };
	struct error *error;

	*result = (struct record_result){ 0 };
	TRY(record_options__configure_events(options));
	sink__init(&recorder.sink, options);
	error = start(&recorder);
	if (!error) {
		error = record(&recorder);
		if (!error)
			print_summary(&recorder);
		else if (!recorder.sink.writer.is_pipe)
			error = error__remedy(error, "the recording has stopped, and what was "
						     "written before can be read");
	}
	rings__unmap(&recorder.rings);
	counters__close(&recorder.counters);
	end_workload(&recorder);
	workload__free(&recorder.workload);
	sink__free(&recorder.sink);
	strbuf__free(&recorder.batch);
	vec_free(&recorder.watched);
	signal_watch__close(&recorder.signals);
	return error;
}
