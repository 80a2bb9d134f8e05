#include "output/browser/tty.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <termios.h>

#include "base/file.h"
#include "base/strbuf.h"

static const int watched_signals[] = { SIGWINCH, SIGTSTP, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
				       SIGUSR1,	 SIGUSR2, SIGPIPE, SIGALRM, SIGXCPU, SIGXFSZ,
				       SIGILL,	 SIGABRT, SIGFPE,  SIGBUS,  SIGSEGV };

static struct {
	int keyboard;
	int wakeup; /* any thread can get a signal, so poll() is not always interrupted */
	int unread;
	struct termios usual, raw;
	const char *reset;
	struct sigaction previous[NSIG];
	atomic_bool taken, resized, stopping, gone;

	int held, real_stderr;
	struct strbuf held_text;
} tty = { .keyboard = -1, .wakeup = -1, .unread = TTY_TIMEOUT, .held = -1, .real_stderr = -1 };

/* Standard input may be a recording, so keys come from the terminal that shows the screen. */
static int open_keyboard(void)
{
	const char *path;

	if ((fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) == O_RDWR)
		return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	path = ttyname(STDOUT_FILENO);
	return path ? open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC) : -1;
}

bool tty__has_keyboard(void)
{
	autoclose int keyboard = open_keyboard();

	return keyboard >= 0;
}

/* Signal handlers call this too. */
static void write_held_text(void)
{
	char block[1024];
	ssize_t size;

	if (tty.real_stderr < 0)
		return;
	dup2(tty.real_stderr, STDERR_FILENO);
	for (off_t offset = 0; (size = pread(tty.held, block, sizeof(block), offset)) > 0;
	     offset += size)
		(void)write_all(STDERR_FILENO, block, (size_t)size);
	close(steal_fd(&tty.real_stderr));
}

static bool asks_to_end(int number)
{
	return number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM;
}

/* Not SIGBUS, whose handler survives a mapped file that has shrunk. */
static bool is_fault(int number)
{
	return number == SIGILL || number == SIGFPE || number == SIGSEGV;
}

static void restore_for_good(void)
{
	if (tty.taken) {
		tty.taken = false;
		(void)write_all(STDOUT_FILENO, tty.reset, strlen(tty.reset));
		tcsetattr(tty.keyboard, TCSANOW, &tty.usual);
	}
	write_held_text();
}

static void on_signal(int number, siginfo_t *details, void *context)
{
	const struct sigaction *previous = &tty.previous[number];
	int saved_errno = errno;

	if (number == SIGWINCH) {
		tty.resized = true;
	} else if (number == SIGTSTP) {
		tty.stopping = true;
	} else if (previous->sa_handler == SIG_DFL) {
		restore_for_good();
		sigaction(number, previous, NULL);
		raise(number);
	} else {
		if (is_fault(number))
			restore_for_good();
		if (previous->sa_flags & SA_SIGINFO)
			previous->sa_sigaction(number, details, context);
		else
			previous->sa_handler(number);
		if (asks_to_end(number) || is_fault(number))
			tty.gone = true;
	}
	eventfd_write(tty.wakeup, 1);
	errno = saved_errno;
}

static const struct sigaction own_action = { .sa_sigaction = on_signal,
					     .sa_flags = SA_SIGINFO | SA_RESTART };

static void watch_signals(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(watched_signals); i++) {
		int number = watched_signals[i];

		sigaction(number, NULL, &tty.previous[number]);
		if (tty.previous[number].sa_handler != SIG_IGN || number == SIGWINCH)
			sigaction(number, &own_action, NULL);
	}
}

struct error *tty__take(const char *reset)
{
	tty.keyboard = open_keyboard();
	tty.wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (tty.keyboard < 0 || tty.wakeup < 0 || tcgetattr(tty.keyboard, &tty.usual))
		return error__system(errno, "cannot read the terminal");
	tty.raw = tty.usual;
	cfmakeraw(&tty.raw);
	/* Ctrl-C has to work in the middle of a long job too. */
	tty.raw.c_lflag |= ISIG;
	tty.reset = reset;
	/* In the background, this waits to be brought to the front. */
	tcdrain(tty.keyboard);
	watch_signals();
	tty.taken = true;
	if (tcsetattr(tty.keyboard, TCSADRAIN, &tty.raw))
		return error__system(errno, "cannot set the terminal's modes");
	return NULL;
}

void tty__give_back(void)
{
	if (tty.taken) {
		tcsetattr(tty.keyboard, TCSADRAIN, &tty.usual);
		tty.taken = false;
		for (size_t i = 0; i < ARRAY_SIZE(watched_signals); i++)
			sigaction(watched_signals[i], &tty.previous[watched_signals[i]], NULL);
	}
	close_descriptor(&tty.keyboard);
	close_descriptor(&tty.wakeup);
	tty.keyboard = tty.wakeup = -1;
}

void tty__stop(void)
{
	tcsetattr(tty.keyboard, TCSADRAIN, &tty.usual);
	tty.taken = false;
	signal(SIGTSTP, SIG_DFL);
	raise(SIGTSTP);
	sigaction(SIGTSTP, &own_action, NULL);
	tcsetattr(tty.keyboard, TCSADRAIN, &tty.raw);
	tty.taken = true;
}

int tty__read(int timeout_ms)
{
	struct pollfd watched[] = { { tty.keyboard, POLLIN, 0 }, { tty.wakeup, POLLIN, 0 } };
	int unread = tty.unread;
	eventfd_t wakeups;
	u8 byte;

	tty.unread = TTY_TIMEOUT;
	if (unread != TTY_TIMEOUT)
		return unread;
	if (!tty.gone && !tty.stopping && !tty.resized)
		poll(watched, ARRAY_SIZE(watched), timeout_ms);
	eventfd_read(tty.wakeup, &wakeups);
	if (tty.gone)
		return TTY_GONE;
	if (atomic_exchange(&tty.stopping, false))
		return TTY_STOP;
	if (atomic_exchange(&tty.resized, false))
		return TTY_RESIZED;
	if (!watched[0].revents)
		return TTY_TIMEOUT;
	errno = 0;
	if (read(tty.keyboard, &byte, 1) == 1)
		return byte;
	tty.gone = errno != EINTR && errno != EAGAIN;
	return tty.gone ? TTY_GONE : TTY_TIMEOUT;
}

void tty__unread(int byte)
{
	tty.unread = byte;
}

void tty__hold_stderr(void)
{
	if (tty.held >= 0)
		return;
	memory__before_giving_up(restore_for_good);
	tty.held = memfd_create("messages", MFD_CLOEXEC);
	if (tty.held < 0)
		return;
	tty.real_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	fcntl(tty.held, F_SETFL, O_APPEND);
	if (tty.real_stderr >= 0)
		dup2(tty.held, STDERR_FILENO);
}

const char *tty__held_text(void)
{
	char block[1024];
	ssize_t size;

	while ((size = pread(tty.held, block, sizeof(block), (off_t)tty.held_text.len)) > 0)
		strbuf__add(&tty.held_text, block, (size_t)size);
	return strbuf__str(&tty.held_text);
}

void tty__release_stderr(void)
{
	write_held_text();
	close_descriptor(&tty.held);
	tty.held = -1;
	strbuf__free(&tty.held_text);
}
