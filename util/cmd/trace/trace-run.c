#include "cmd/trace/trace-run.h"

#include <errno.h>
#include <fcntl.h>

#include "base/output-file.h"

struct error *trace_run__init(struct trace_run *run, const struct trace_options *options)
{
	run->options = options;
	run->events.syscalls = &run->syscalls;
	TRY(syscall_table__init(&run->syscalls, &options->selection));
	return options->insists_on_btf ?
		       error__context(kernel_enums__load(&run->syscalls.enums), "--force-btf") :
		       NULL;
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

struct error *trace_run__start(struct trace_run *run)
{
	follower__init(&run->follower, run->options, &run->events, &run->output);
	return open_output(run->options->output, &run->output.fd);
}

void trace_run__print_summary(struct trace_run *run)
{
	const struct trace_options *options = run->options;

	if (options->summary_only || options->with_summary)
		call_summary__print(&run->follower.summary, options->errno_summary,
				    options->most_summary_rows, &run->output);
}

struct error *trace_run__close_output(struct trace_run *run)
{
	struct error *error = output__finish(&run->output);

	if (run->output.fd > STDERR_FILENO && close(run->output.fd))
		error = error__first(error,
				     error__system(errno, "cannot write %s", run->options->output));
	return error;
}

void trace_run__free(struct trace_run *run)
{
	follower__free(&run->follower);
	session__close(&run->session);
	call_events__free(&run->events);
	syscall_table__free(&run->syscalls);
}
