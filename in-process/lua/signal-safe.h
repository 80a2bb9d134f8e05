/* What a signal handler uses in place of stdio, and to take pending signals. */
#pragma once

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>

#include "base/compiler.h"

#define LONGEST_NUMBER 20

/* Writes at least @least_digits and no NUL, and returns the end. */
static inline char *put_number(char *to, u64 number, unsigned int base, size_t least_digits)
{
	size_t length = 0;

	for (u64 rest = number; rest || length < least_digits; rest /= base)
		length++;
	for (size_t i = length; i--; number /= base)
		to[i] = "0123456789abcdef"[number % base];
	return to + length;
}

/* Returns -1 for any other kind, so that a device is never opened and a FIFO never blocks. */
static inline int open_regular_file(const char *path)
{
	struct stat status;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return -1;
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

static inline sigset_t signal_set_of(int number)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, number);
	return set;
}

/* Returns whether the signal, which must be blocked, was pending. @info may be NULL. */
static inline bool take_pending_signal(int number, siginfo_t *info)
{
	sigset_t set = signal_set_of(number);

	return sigtimedwait(&set, info, &(struct timespec){ 0 }) == number;
}
