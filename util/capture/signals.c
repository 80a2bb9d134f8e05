#include "capture/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>

#include "base/memory.h"

struct error *signal_watch__open(struct signal_watch *watch)
{
	/* They stay blocked, so a later watch must not take its mask from the present one. */
	static sigset_t mask_at_start;
	static bool is_first = true;
	struct sigaction hangup;
	sigset_t watched, blocked;

	sigemptyset(&watched);
	sigaddset(&watched, SIGINT);
	sigaddset(&watched, SIGTERM);
	sigaddset(&watched, SIGCHLD);
	/* Under nohup it is ignored, and stays so. */
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
		sigaddset(&watched, SIGHUP);
	if (watch->with_usr2)
		sigaddset(&watched, SIGUSR2);
	/* If this were ignored, the workload's exit status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);

	blocked = watched;
	sigaddset(&blocked, SIGPIPE);
	sigaddset(&blocked, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &blocked, is_first ? &mask_at_start : NULL);
	is_first = false;
	watch->original_mask = mask_at_start;
	watch->fd = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
	return watch->fd < 0 ? error__system(errno, "cannot watch for signals") : NULL;
}

int signal_watch__next(struct signal_watch *watch)
{
	struct signalfd_siginfo info;

	return read(watch->fd, &info, sizeof(info)) == sizeof(info) ? (int)info.ssi_signo : 0;
}

int signal_watch__stop_signal(struct signal_watch *watch)
{
	int found = 0;

	for (int number; (number = signal_watch__next(watch));)
		found = number == SIGCHLD || number == SIGUSR2 ? found : number;
	return found;
}

void signal_watch__close(struct signal_watch *watch)
{
	close_descriptor(&watch->fd);
	watch->fd = -1;
}

void die_of_signal(int signal_number)
{
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, signal_number);
	signal(signal_number, SIG_DFL);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	raise(signal_number);
}

int fifo_wait_for_reader(const char *path)
{
	struct stat status;

	if (!path || strcmp(path, "-") == 0 || stat(path, &status) || !S_ISFIFO(status.st_mode))
		return -1;
	return open(path, O_WRONLY | O_CLOEXEC);
}
