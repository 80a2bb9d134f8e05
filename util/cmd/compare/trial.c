#include "cmd/compare/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/wait.h>

#include "analysis/regress/folders.h"
#include "analysis/regress/saved-stat.h"
#include "base/file.h"
#include "cmd/record/recorder.h"
#include "cmd/stat/counting.h"
#include "format/event/parse.h"

#define SHELL_ARGUMENTS(command)                         \
	{                                                \
		"/bin/sh", "-c", (char *)(command), NULL \
	}

static struct error *check_exit(const char *command, int wait_status)
{
	if (WIFSIGNALED(wait_status))
		return error__new("'%s' was killed by signal %d (%s)", command,
				  WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)));
	if (WEXITSTATUS(wait_status))
		return error__new("'%s' exited with status %d", command, WEXITSTATUS(wait_status));
	return NULL;
}

static void wait_for_exit(struct workload *workload, struct signal_watch *signals, int *stop_signal)
{
	while (!*stop_signal && !workload__reap(workload, false)) {
		int signal_number;

		poll(&(struct pollfd){ .fd = signals->fd, .events = POLLIN }, 1, -1);
		while ((signal_number = signal_watch__next(signals))) {
			if (signal_number != SIGCHLD)
				*stop_signal = signal_number;
		}
	}
	workload__end(workload, signals);
}

static struct error *prepare(const char *command, const int *stdio, int *stop_signal)
{
	__cleanup(signal_watch__close) struct signal_watch signals = { .fd = -1 };
	__cleanup(workload__free) struct workload workload = { 0 };
	char *const argv[] = SHELL_ARGUMENTS(command);

	TRY(signal_watch__open(&signals));
	TRY(workload__prepare(&workload,
			      &(struct workload_setup){ .argv = argv,
							.signal_mask = &signals.original_mask,
							.stdio = stdio,
							.ends_descendants = true }));
	TRY(workload__start(&workload));
	wait_for_exit(&workload, &signals, stop_signal);
	return *stop_signal ?
		       NULL :
		       error__context(check_exit(command, workload.wait_status), "--prepare");
}

static struct error *attach_counters(void *counting, int pid)
{
	return counting__attach(counting, &(struct workload){ .pid = pid });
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

static struct error *measure(const struct trial *trial, const int *stdio, int *stop_signal)
{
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
		.before_start = attach_counters,
		.context = &counting,
		.frequency = sampling->frequency,
		.call_graph = sampling->call_graph,
		.pins_events = true,
		.running_time = true,
		.quiet = true,
	};
	struct record_result result;

	if (sampling->events)
		TRY(evlist__parse(&options.evlist, sampling->events));
	TRY(counting__prepare(&counting));
	/* A child's peak memory starts from what it inherits. */
	malloc_trim(0);
	TRY(recorder__run(&options, &result));
	*stop_signal = result.stop_signal;
	if (result.stop_signal)
		return NULL;
	TRY(check_exit(trial->command, result.wait_status));
	TRY(counting__collect(&counting, &(struct workload){ .exited = true,
							     .usage = result.usage,
							     .exit_ns = result.wall_ns }));
	return save_counters(&counting, &result.usage, trial->folder);
}

struct error *trial__run(const struct trial *trial, int *stop_signal, bool *left_processes)
{
	autoclose int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
	autoclose int output = -1;
	autoclose int locked = -1;

	TRY(create_in(trial->folder, TRIAL_OUTPUT_NAME, &output));
	if (trial->prepare)
		TRY(prepare(trial->prepare, (int[]){ input, output, output }, stop_signal));
	if (*stop_signal)
		return NULL;
	/* The lock lasts for as long as any process has the command's output open. */
	TRY(create_in(trial->folder, TRIAL_OUTPUT_NAME, &locked));
	flock(locked, LOCK_EX | LOCK_NB);
	TRY(measure(trial, (int[]){ input, locked, locked }, stop_signal));
	close(steal_fd(&locked));
	if (!*stop_signal && flock(output, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		*left_processes = true;
	return NULL;
}
