/* The signals that end a measurement, taken through a descriptor so that no handler runs. */
#pragma once

#include <signal.h>

#include "base/error.h"

struct signal_watch {
	int fd;			/* readable when a signal is pending */
	sigset_t original_mask; /* for children */
	bool with_usr2;		/* set it before opening to watch SIGUSR2 too */
};

/*
 * Watches SIGINT, SIGTERM, SIGHUP and SIGCHLD. It also blocks SIGPIPE and SIGXFSZ, so that a failed
 * write is an error and not death. Call it before starting any thread.
 */
struct error *signal_watch__open(struct signal_watch *watch) __must_check;
/* The next pending signal, or 0. */
int signal_watch__next(struct signal_watch *watch);
/* Takes all that are pending, and returns the last that tells us to stop, or 0. */
int signal_watch__stop_signal(struct signal_watch *watch);
/* The signals stay blocked. */
void signal_watch__close(struct signal_watch *watch);

/* Dies of the signal, so that a shell or a parent sees what ended us. */
void die_of_signal(int signal_number);

/*
 * Opening a FIFO waits for its reader, and no signal ends that wait once they are watched. So call
 * this first, and keep the descriptor until the FIFO is open for good. Returns -1 for other paths.
 */
int fifo_wait_for_reader(const char *path);
