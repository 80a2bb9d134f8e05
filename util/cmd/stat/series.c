#include "cmd/stat/series.h"

#include <errno.h>
#include <fcntl.h>
#include <time.h>

#include "base/log.h"
#include "base/output-file.h"
#include "base/text.h"
#include "capture/diagnose.h"
#include "capture/offspring.h"
#include "cmd/stat/recorder.h"

struct run_series {
	struct counting counting;
	struct signal_watch signals;
	struct control control;
	struct output out;
	struct count_recorder recorder;
	struct run_outcome *outcome;
	u64 nr_runs, nr_failed;
	struct offspring_watch offspring; /* of the first run, which stands for all */
};

static bool names_file(const struct stat_options *options)
{
	return options->output && !str_equal(options->output, "-");
}

/* What reads a pipe prints the counts itself. */
static bool prints_counts(const struct stat_options *options)
{
	return !options->quiet && !stat_options__record_to_stdout(options);
}

static struct error *open_output(struct output *out, const struct stat_options *options)
{
	int mode;

	if (names_file(options)) {
		TRY(output_spares_recording(options->output));
		out->fd = open(options->output,
			       O_WRONLY | O_CREAT | O_CLOEXEC | (options->append ? O_APPEND : 0),
			       0666);
		return out->fd < 0 ? error__system(errno, "cannot write %s", options->output) :
				     NULL;
	}
	out->fd = options->output_fd;
	mode = fcntl(out->fd, F_GETFL);
	if (mode < 0 || (mode & O_ACCMODE) == O_RDONLY)
		return error__new("descriptor %d is not open for writing", out->fd);
	return NULL;
}

/* The file keeps what it held until the first run is about to start. */
static struct error *start_file(struct output *out, const struct stat_options *options)
{
	time_t now = time(NULL);
	char date[32];

	/* EINVAL: it is a device or a pipe. */
	if (!options->append && ftruncate(out->fd, 0) && errno != EINVAL)
		return error__system(errno, "cannot write %s", options->output);
	ctime_r(&now, date);
	if (!options->quiet && !options->json)
		strbuf__addf(&out->text, "# started on %s\n", date);
	/* JSON has no comments, and nothing else would tell the runs in one file apart. */
	else if (!options->quiet && options->append)
		strbuf__addf(&out->text, "{\"started-on\" : \"%s\"}\n", text_trim(date));
	return NULL;
}

static struct error *before_first_run(struct counting *counting)
{
	struct run_series *series = container_of(counting, struct run_series, counting);
	const struct stat_options *options = counting->options;
	const struct target *target = &options->target;

	counting->before_start = NULL;
	if (target__is_workload(target) && !options->no_inherit && evlist__count(&options->evlist))
		offspring_watch__open(&series->offspring, target->threads.items[0].pid,
				      target->cpus.items[0]);
	if (options->recording)
		TRY(count_recorder__start(&series->recorder, counting));
	return names_file(options) ? start_file(&series->out, options) : NULL;
}

static struct error *record_readings(struct counting *counting, const struct snapshot *now)
{
	struct run_series *series = container_of(counting, struct run_series, counting);

	return count_recorder__add(&series->recorder, counting, now);
}

static struct error *run_hook(struct run_series *series, const char *option, const char *script)
{
	char *argv[] = { "/bin/sh", "-c", (char *)script, NULL };
	const struct workload_setup setup = { .argv = argv,
					      .signal_mask = &series->signals.original_mask,
					      .stdout_to_stderr = stat_options__record_to_stdout(
						      series->counting.options) };
	struct workload hook;

	if (!script)
		return NULL;
	TRY(workload__prepare(&hook, &setup));
	TRY(workload__start(&hook));
	workload__reap(&hook, true);
	if (workload__exit_status(&hook))
		return error__new("the %s command failed with status %d", option,
				  workload__exit_status(&hook));
	return NULL;
}

static struct error *run_once(struct run_series *series)
{
	const struct stat_options *options = series->counting.options;
	const struct run_outcome *outcome = &series->counting.outcome;

	if (options->repeat > 1 || options->forever)
		log_debug("[ perf stat: executing run #%llu ... ]", series->nr_runs + 1);
	TRY(run_hook(series, "--pre", options->pre_command));
	if (options->sync)
		sync();
	TRY(counting__run(&series->counting));
	series->nr_runs++;
	if (options->command && !outcome->stop_signal && !outcome->told_to_stop &&
	    !options->timeout_ms && !options->interval_count)
		offspring_watch__warn(&series->offspring, options->command[0]);
	offspring_watch__close(&series->offspring);
	if (outcome->killed_by)
		log_status("%s: %s", options->command[0], strsignal(outcome->killed_by));
	if (outcome->exit_status && !series->nr_failed++)
		*series->outcome = *outcome;
	series->outcome->stop_signal = outcome->stop_signal;
	return run_hook(series, "--post", options->post_command);
}

static void log_raw_counts(const struct counting *counting)
{
	vec_for_each(scope, &counting->means.scopes) {
		evlist__for_each(evsel, &counting->options->evlist) {
			const struct event_count *count = &scope->events[evsel->index];

			if (count->nr_counters)
				log_debug("%s: %s%s%.0f %.0f %.0f", evsel__name(evsel),
					  scope->scope.name, *scope->scope.name ? ": " : "",
					  count->count.mean, count->enabled_ns.mean,
					  count->running_ns.mean);
		}
	}
}

static void print_totals(struct run_series *series)
{
	const struct stat_options *options = series->counting.options;

	if (!series->counting.means.runs.len)
		return;
	if (options->verbose)
		log_raw_counts(&series->counting);
	if (prints_counts(options) && (!options->interval_ms || options->summary))
		counting__print(&series->counting, &series->out.text);
	output__flush(&series->out);
}

/* For people only: programs read standard error too. */
static void explain_missing_counts(const struct counting *counting)
{
	const struct scope_counts *scope = counting->means.scopes.items;
	bool unsupported = false, never_scheduled = false;
	struct error *reason;

	if (!scope || !isatty(STDERR_FILENO))
		return;
	evlist__for_each(evsel, &counting->options->evlist) {
		const struct event_count *count = &scope->events[evsel->index];

		unsupported |= !count->supported && !count->merged;
		never_scheduled |= count->enabled_ns.mean > 0 && !event_count__is_known(count);
	}
	reason = unsupported ? diagnose_missing_pmu() : NULL;
	if (reason)
		log_status("Hardware events are not supported: %s. See 'perf doctor'.",
			   reason->message);
	error__free(reason);
	if (counting->kernel_was_denied)
		log_status("Events marked :u leave out the kernel, which you may not measure, so "
			   "those that happen only there are not counted. See 'perf doctor'.");
	if (never_scheduled)
		log_status("Some events never got a counter. Count for longer, or fewer at a time; "
			   "'sudo sysctl kernel.nmi_watchdog=0' frees one.");
}

static struct error *run_all(struct run_series *series)
{
	const struct stat_options *options = series->counting.options;
	struct error *error;

	do {
		error = run_once(series);
		if (options->forever) {
			print_totals(series);
			mean_counts__free(&series->counting.means);
		}
	} while (!error && !series->outcome->stop_signal &&
		 !series->counting.outcome.told_to_stop && !series->out.error_code &&
		 (options->forever || series->nr_runs < options->repeat));
	print_totals(series);
	explain_missing_counts(&series->counting);
	if (series->nr_failed && series->nr_failed < series->nr_runs && !options->forever)
		log_warning("%llu of the %llu runs failed, and the means include them",
			    series->nr_failed, series->nr_runs);
	return error;
}

static struct error *run_into_output(struct run_series *series)
{
	const struct stat_options *options = series->counting.options;
	struct error *error;

	TRY(control__open(&series->control, options->control));
	TRY(counting__prepare(&series->counting));
	TRY(open_output(&series->out, options));
	error = run_all(series);
	error = error__first(error, count_recorder__finish(&series->recorder));
	error = error__first(error, output__finish(&series->out));
	if (names_file(options) && close(series->out.fd))
		error = error__first(error,
				     error__system(errno, "cannot write %s", options->output));
	return error;
}

struct error *series__run(struct stat_options *options, struct run_outcome *outcome)
{
	struct run_series series = { .outcome = outcome };
	autoclose int fifo = fifo_wait_for_reader(options->recording ?: options->output);
	struct error *error;

	series.counting =
		(struct counting){ .options = options,
				   .signals = &series.signals,
				   .control = &series.control,
				   .before_start = before_first_run,
				   .after_reading = options->recording ? record_readings : NULL,
				   .intervals = prints_counts(options) ? &series.out : NULL };
	TRY(signal_watch__open(&series.signals));
	error = run_into_output(&series);
	offspring_watch__close(&series.offspring);
	counting__free(&series.counting);
	control__close(&series.control);
	signal_watch__close(&series.signals);
	return error;
}
