#include "cmd/compare/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/file.h>

#include "analysis/regress/folders.h"
#include "analysis/regress/saved-stat.h"
#include "base/clock.h"
#include "base/file.h"
#include "cmd/compare/pinning.h"
#include "cmd/compare/shell.h"
#include "cmd/record/recorder.h"
#include "cmd/stat/counting.h"
#include "format/event/parse.h"

struct measurement {
	const struct trial *trial;
	struct error *(*await_start)(void *context);
	void *context;
	struct trial_result *result;
	struct counting *counting;
	struct pinning *pinning;
	const int_vec *cpus;
};

static struct error *get_ready(void *context, int pid)
{
	struct measurement *measurement = context;

	TRY(pinning__start(measurement->pinning, pid, measurement->cpus));
	TRY(counting__attach(measurement->counting, &(struct workload){ .pid = pid }));
	return measurement->await_start(measurement->context);
}

static struct error *create_in(const char *folder, const char *name, int *fd)
{
	autofree char *path = xasprintf("%s/%s", folder, name);

	*fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	return *fd < 0 ? error__system(errno, "cannot create %s", path) : NULL;
}

/* Peak memory is not an event, but goes among them so that any reader of counters finds it. */
static struct error *save_counters(const struct counting *counting, const struct rusage *usage,
				   const char *folder)
{
	autoclose int fd = -1;
	const char *footer;
	int code;
	STRBUF(counted);
	STRBUF(text);

	counting__print(counting, &counted);
	footer = counted.data;
	for (const char *at = footer; (at = strstr(at, " seconds " SAVED_ELAPSED)); at++)
		footer = memrchr(counted.data, '\n', (size_t)(at - counted.data));
	strbuf__add(&text, counted.data, (size_t)(footer - counted.data));
	strbuf__addf(&text, "%18ld KiB  " PEAK_MEMORY_NAME "\n%s", usage->ru_maxrss, footer);
	TRY(create_in(folder, COUNTERS_NAME, &fd));
	code = write_all(fd, text.data, text.len);
	return code ? error__system(code, "cannot write %s/" COUNTERS_NAME, folder) : NULL;
}

static struct error *measure(struct measurement *measurement, const int *stdio)
{
	const struct trial *trial = measurement->trial;
	const struct sampling *sampling = trial->sampling;
	char *const argv[] = SHELL_ARGUMENTS(trial->command);
	autofree char *recording = xasprintf("%s/" RECORDING_NAME, trial->folder);
	/* Stat runs nothing here, and takes the command for its title only. */
	__cleanup(stat_options__free) struct stat_options counted = { .command = argv + 2,
								      .no_big_num = true };
	__cleanup(counting__free) struct counting counting = { .options = &counted };
	__cleanup(record_options__free) struct record_options options = {
		.output = recording,
		.output_is_scratch = true,
		.command = argv,
		.command_stdio = stdio,
		.ends_descendants = true,
		.before_start = get_ready,
		.context = measurement,
		.frequency = sampling->frequency,
		.heap_interval = sampling->heap_interval,
		.call_graph = sampling->call_graph,
		.runtimes = sampling->runtimes,
		.nr_rivals = sampling->nr_rivals,
		.pins_events = true,
		.running_time = true,
		/* They show how long it waited for the other side. */
		.switch_events = trial->nr_cpus,
		.quiet = true,
	};
	__cleanup(pinning__free) struct pinning pinning = { 0 };
	struct record_result result;

	for (size_t i = 0; i < trial->nr_cpus; i++)
		vec_push(&options.target.pinned_cpus, trial->cpus[i]);
	measurement->cpus = &options.target.pinned_cpus;
	measurement->pinning = &pinning;
	measurement->counting = &counting;
	if (sampling->events)
		TRY(evlist__parse(&options.evlist, sampling->events));
	TRY(counting__prepare(&counting));
	/* A child's peak memory starts from what it inherits. */
	malloc_trim(0);
	TRY(recorder__run(&options, &result));
	stop_signal = result.stop_signal;
	if (stop_signal)
		return interrupted();
	TRY(check_exit(trial->command, result.wait_status));
	TRY(pinning__check(&pinning));
	measurement->result->busy_cpus =
		(double)(timeval_ns(result.usage.ru_utime) + timeval_ns(result.usage.ru_stime)) /
		(double)MAX(result.wall_ns, 1);
	TRY(counting__collect(&counting, &(struct workload){ .exited = true,
							     .usage = result.usage,
							     .exit_ns = result.wall_ns }));
	return save_counters(&counting, &result.usage, trial->folder);
}

static struct error *prepare_and_measure(struct measurement *measurement)
{
	const struct trial *trial = measurement->trial;
	autoclose int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
	autoclose int output = -1;
	autoclose int locked = -1;

	TRY(create_in(trial->folder, TRIAL_OUTPUT_NAME, &output));
	if (trial->prepare)
		TRY(error__context(run_to_end(trial->prepare,
					      (char *const[])SHELL_ARGUMENTS(trial->prepare),
					      output, output),
				   "--prepare"));
	/* The lock lasts for as long as any process has the command's output open. */
	TRY(create_in(trial->folder, TRIAL_OUTPUT_NAME, &locked));
	flock(locked, LOCK_EX | LOCK_NB);
	TRY(measure(measurement, (int[]){ input, locked, locked }));
	close(steal_fd(&locked));
	measurement->result->left_processes =
		flock(output, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
	return NULL;
}

/* The variables have the same length on both sides, since that moves the stack. */
struct error *trial__run(const struct trial *trial, struct error *(*await_start)(void *context),
			 void *context, struct trial_result *result)
{
	struct measurement measurement = { trial, await_start, context, .result = result };
	autofree char *temporary = NULL;
	struct error *error;

	if (trial->directory && (chdir(trial->directory) || setenv("PWD", trial->directory, true)))
		return error__system(errno, "cannot enter %s", trial->directory);
	setenv("PERF_SIDE", side_name(trial->side), true);
	if (trial->has_own_temporary) {
		TRY(directory_create_temporary("perf-side", &temporary));
		setenv("TMPDIR", temporary, true);
	}
	error = prepare_and_measure(&measurement);
	if (temporary)
		remove_tree(temporary);
	return error;
}
