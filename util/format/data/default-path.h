/* The recording that is meant where none is named. */
#pragma once

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

/* A pipe on standard input is the recording, unless it is closed with nothing in it. */
static inline const char *default_input(void)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	struct stat status;

	if (fstat(STDIN_FILENO, &status) || !S_ISFIFO(status.st_mode))
		return "perf.data";
	return poll(&input, 1, -1) == 1 && input.revents & POLLIN ? "-" : "perf.data";
}

/* As in "perf record COMMAND | perf report". */
static inline const char *default_output(void)
{
	struct stat status;

	return fstat(STDOUT_FILENO, &status) == 0 && S_ISFIFO(status.st_mode) ? "-" : "perf.data";
}
