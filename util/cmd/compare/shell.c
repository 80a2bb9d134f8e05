#include "cmd/compare/shell.h"

#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <sys/wait.h>

#include "base/log.h"
#include "base/text.h"
#include "capture/workload.h"

#define OUTPUT_TAIL_BYTES 2000
#define OPEN_FOLDERS 8

int stop_signal;

bool is_stopped(void)
{
	__cleanup(signal_watch__close) struct signal_watch signals = { .fd = -1 };

	error__free(signal_watch__open(&signals));
	stop_signal = stop_signal ?: signal_watch__stop_signal(&signals);
	return stop_signal;
}

struct error *interrupted(void)
{
	return error__new("interrupted");
}

struct error *check_exit(const char *command, int wait_status)
{
	if (WIFSIGNALED(wait_status))
		return error__new("'%s' was killed by signal %d (%s)", command,
				  WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)));
	if (WEXITSTATUS(wait_status))
		return error__new("'%s' exited with status %d", command, WEXITSTATUS(wait_status));
	return NULL;
}

struct error *run_to_end(const char *name, char *const *argv, int output, int errors)
{
	__cleanup(signal_watch__close) struct signal_watch signals = { .fd = -1 };
	__cleanup(workload__free) struct workload workload = { 0 };
	autoclose int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
	int signal_number = 0;

	TRY(signal_watch__open(&signals));
	TRY(workload__prepare(&workload,
			      &(struct workload_setup){ .argv = argv,
							.signal_mask = &signals.original_mask,
							.stdio = (int[]){ input, output, errors },
							.ends_descendants = true }));
	TRY(workload__start(&workload));
	while (!signal_number && !workload__reap(&workload, false)) {
		poll(&(struct pollfd){ .fd = signals.fd, .events = POLLIN }, 1, -1);
		signal_number = signal_watch__stop_signal(&signals);
	}
	workload__end(&workload, &signals);
	/* A Ctrl-C reaches the command too, which may have ended of it first. */
	signal_number = signal_number ?: signal_watch__stop_signal(&signals);
	stop_signal = stop_signal ?: signal_number;
	return signal_number ? interrupted() : check_exit(name, workload.wait_status);
}

void add_end_of_output(struct strbuf *lines, int fd)
{
	char tail[OUTPUT_TAIL_BYTES + 1] = "";
	char *rest = tail, *line;
	off_t start = MAX(lseek(fd, 0, SEEK_END) - OUTPUT_TAIL_BYTES, 0);

	if (pread(fd, tail, OUTPUT_TAIL_BYTES, start) <= 0)
		return;
	if (start && strchr(tail, '\n'))
		text_next_line(&rest);
	while ((line = text_next_line(&rest))) {
		if (!*line)
			continue;
		strbuf__add_str(lines, "| ");
		text_add_printable(lines, line, strlen(line));
		strbuf__add_char(lines, '\n');
	}
}

void show_lines(const struct strbuf *lines)
{
	autofree char *copy = xstrdup(strbuf__str(lines));
	char *rest = copy, *line;

	while ((line = text_next_line(&rest))) {
		if (*line)
			log_message(LOG_BARE_ERROR, "%s", line);
	}
}

/* Build tools such as Go's leave folders that may not be written. */
static int open_up(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	if (type == FTW_D || type == FTW_DNR)
		chmod(path, status->st_mode | S_IRWXU);
	return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	remove(path);
	return 0;
}

void remove_tree(const char *path)
{
	nftw(path, open_up, OPEN_FOLDERS, FTW_PHYS | FTW_MOUNT);
	nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
