/* The command being measured. It is forked first and held, so that events can be opened on it. */
#pragma once

#include <signal.h>
#include <sys/resource.h>

#include "capture/signals.h"

struct workload {
	int pid; /* 0 if there is none */
	const char *name;
	bool started, exited;
	bool ends_descendants;
	int wait_status; /* once it has exited */
	struct rusage usage;
	u64 start_ns, exit_ns; /* monotonic: when it was released, and reaped */
	int release_fd, failure_fd;
};

struct workload_setup {
	char *const *argv;
	char *variables[2]; /* each "NAME=VALUE" to set in its environment, or NULL */
	const sigset_t *signal_mask;
	bool stdout_to_stderr; /* when our standard output carries the recording */
	const int *stdio;      /* its three standard descriptors, -1 to share ours; or NULL */
	bool ends_descendants; /* it is a shell, which passes no SIGTERM on */
};

/* Fails at once if the command cannot be found or run. Call it before starting any thread. */
struct error *workload__prepare(struct workload *workload, const struct workload_setup *setup)
	__must_check;
/* Lets it run, and returns once it has been executed. */
struct error *workload__start(struct workload *workload) __must_check;
/* Returns whether it has exited. With @block it waits for that. */
bool workload__reap(struct workload *workload, bool block);
/* Asks one that still runs to end, and waits for that or for a further signal. */
void workload__end(struct workload *workload, struct signal_watch *signals);
/* As a shell reports it: the exit code, or 128 plus the signal. */
int workload__exit_status(const struct workload *workload);
/* Ends a workload that was never started. One that runs is left running. */
void workload__free(struct workload *workload);

/* The file that execvp() would run, to be freed; or NULL. */
char *workload_find_program(const char *name);
