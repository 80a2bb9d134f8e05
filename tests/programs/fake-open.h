/* For a preloaded stand-in, which defines open_event() to take the place of perf_event_open. */
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_ARGUMENTS 6

typedef long syscall_function(long number, ...);

static long open_event(syscall_function *real, const struct perf_event_attr *asked, int pid,
		       int cpu, int group_fd, unsigned long flags);

static long refuse(int code)
{
	errno = code;
	return -1;
}

/* The caller's attr may be shorter than ours. */
static struct perf_event_attr copy_of(const struct perf_event_attr *asked)
{
	struct perf_event_attr attr = { 0 };

	memcpy(&attr, asked,
	       asked->size && asked->size < sizeof(attr) ? asked->size : sizeof(attr));
	attr.size = sizeof(attr);
	return attr;
}

long syscall(long number, ...)
{
	syscall_function *real = (syscall_function *)dlsym(RTLD_NEXT, "syscall");
	long words[MOST_ARGUMENTS];
	const struct perf_event_attr *attr;
	va_list arguments;

	va_start(arguments, number);
	for (int i = 0; i < MOST_ARGUMENTS; i++)
		words[i] = va_arg(arguments, long);
	va_end(arguments);
	memcpy(&attr, &words[0], sizeof(void *));
	if (number == SYS_perf_event_open)
		return open_event(real, attr, (int)words[1], (int)words[2], (int)words[3],
				  (unsigned long)words[4]);
	return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
