#include "capture/workload.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "format/event/target.h"

#define EXIT_NOT_RUN 127

static int check_executable(const char *path)
{
	struct stat status;

	if (stat(path, &status) || access(path, X_OK))
		return errno;
	return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

char *workload_find_program(const char *name)
{
	autofree char *folders = xstrdup(getenv("PATH") ?: "/bin:/usr/bin");

	if (strchr(name, '/'))
		return check_executable(name) ? NULL : xstrdup(name);
	for (char *rest = *name ? folders : NULL; rest;) {
		const char *folder = strsep(&rest, ":");
		autofree char *path = xasprintf("%s/%s", *folder ? folder : ".", name);

		if (!check_executable(path))
			return steal(path);
	}
	return NULL;
}

/* So that a typo fails before it costs the previous recording. */
static struct error *check_command(const char *name)
{
	autofree char *path = workload_find_program(name);
	bool has_path = strchr(name, '/');
	struct error *error;

	if (path)
		return NULL;
	error = error__system(has_path ? check_executable(name) : ENOENT, "cannot run %s", name);
	return !has_path && !check_executable(name) ?
		       error__remedy(error, "did you mean ./%s?", name) :
		       error;
}

static __attribute__((noreturn)) void run_child(const struct workload_setup *setup, int release_fd,
						int failure_fd)
{
	char go;
	int code;

	prctl(PR_SET_NAME, "perf-exec");
	for (int fd = 0; setup->stdio && fd <= STDERR_FILENO; fd++) {
		if (setup->stdio[fd] >= 0)
			dup2(setup->stdio[fd], fd);
	}
	if (setup->stdout_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	for (size_t i = 0; i < ARRAY_SIZE(setup->variables); i++) {
		if (setup->variables[i])
			putenv(setup->variables[i]);
	}
	/* The end of the pipe without a byte means that we gave up, or died. */
	if (TEMP_FAILURE_RETRY(read(release_fd, &go, 1)) != 1)
		_exit(EXIT_NOT_RUN);
	sigprocmask(SIG_SETMASK, setup->signal_mask, NULL);
	execvp(setup->argv[0], setup->argv);
	code = errno;
	(void)write_all(failure_fd, &code, sizeof(code));
	_exit(EXIT_NOT_RUN);
}

struct error *workload__prepare(struct workload *workload, const struct workload_setup *setup)
{
	int release[2] = { -1, -1 }, failure[2] = { -1, -1 };
	int pid = -1, code;

	*workload = (struct workload){ .name = setup->argv[0],
				       .ends_descendants = setup->ends_descendants };
	TRY(check_command(workload->name));
	if (pipe2(release, O_CLOEXEC) == 0 && pipe2(failure, O_CLOEXEC) == 0)
		pid = fork();
	code = errno;
	if (pid == 0) {
		close(release[1]);
		run_child(setup, release[0], failure[1]);
	}
	if (pid > 0) {
		workload->pid = pid;
		workload->release_fd = steal_fd(&release[1]);
		workload->failure_fd = steal_fd(&failure[0]);
	}
	for (size_t end = 0; end < 2; end++) {
		close_descriptor(&release[end]);
		close_descriptor(&failure[end]);
	}
	return pid < 0 ? error__system(code, "cannot start %s", workload->name) : NULL;
}

struct error *workload__start(struct workload *workload)
{
	autoclose int release_fd = steal_fd(&workload->release_fd);
	autoclose int failure_fd = steal_fd(&workload->failure_fd);
	int code;

	workload->start_ns = monotonic_ns();
	code = write_all(release_fd, "", 1);
	workload->started = true;
	if (!code && TEMP_FAILURE_RETRY(read(failure_fd, &code, sizeof(code))) != sizeof(code))
		return NULL;
	workload__reap(workload, true);
	return error__system(code, "cannot run %s", workload->name);
}

bool workload__reap(struct workload *workload, bool block)
{
	if (workload->pid && !workload->exited &&
	    TEMP_FAILURE_RETRY(wait4(workload->pid, &workload->wait_status, block ? 0 : WNOHANG,
				     &workload->usage))) {
		workload->exited = true;
		workload->exit_ns = monotonic_ns();
	}
	return workload->exited;
}

/* Each is stopped before its children are looked for, so that it starts and abandons no more. */
static void end_family(int head)
{
	autovec int_vec family = { 0 };
	size_t known = 0;

	kill(head, SIGSTOP);
	vec_push(&family, head);
	while (known < family.len) {
		autovec int_vec everyone = { 0 };

		known = family.len;
		directory_list_numbers("/proc", &everyone);
		vec_for_each(pid, &everyone) {
			if (!int_vec__contains(&family, *pid) &&
			    int_vec__contains(&family, thread_status_number(*pid, "PPid")) &&
			    kill(*pid, SIGSTOP) == 0)
				vec_push(&family, *pid);
		}
	}
	vec_for_each(pid, &family)
		kill(*pid, SIGTERM);
	vec_for_each(pid, &family)
		kill(*pid, SIGCONT);
}

/* In a PID namespace without a /proc of its own, the numbers there are not ours to signal. */
static bool proc_has_our_numbers(void)
{
	autofree char *self = realpath("/proc/self", NULL);
	autofree char *expected = xasprintf("/proc/%d", getpid());

	return self && str_equal(self, expected);
}

void workload__end(struct workload *workload, struct signal_watch *signals)
{
	if (!workload->started || workload__reap(workload, false))
		return;
	if (workload->ends_descendants && proc_has_our_numbers())
		end_family(workload->pid);
	else
		kill(workload->pid, SIGTERM);
	while (!workload__reap(workload, false)) {
		int signal_number;

		poll(&(struct pollfd){ .fd = signals->fd, .events = POLLIN }, 1, -1);
		signal_number = signal_watch__next(signals);
		if (signal_number && signal_number != SIGCHLD && signal_number != SIGUSR2)
			break;
	}
}

int workload__exit_status(const struct workload *workload)
{
	return WIFSIGNALED(workload->wait_status) ? 128 + WTERMSIG(workload->wait_status) :
						    WEXITSTATUS(workload->wait_status);
}

void workload__free(struct workload *workload)
{
	if (workload->pid && !workload->started) {
		close(workload->release_fd);
		close(workload->failure_fd);
		workload__reap(workload, true);
	}
	workload->pid = 0;
}
