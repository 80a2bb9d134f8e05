/*
 * A stand-in for hardware counters, for LD_PRELOAD; build it with -shared -fPIC. The kernel gets
 * cpu-clock in place of a hardware event, and the caller's own process in place of a whole CPU. The
 * caller's attr is untouched, so this shows what is asked for, not what hardware would count.
 *
 * FAKE_PMU_GROUP_LIMIT=N refuses a group of more than N events, as a PMU with N counters does.
 * FAKE_PMU_NO_CONTROLLER refuses every cgroup, as one without the perf_event controller is.
 */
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

static int is_group_full(int group_fd)
{
	static long members[1024];
	const char *limit = getenv("FAKE_PMU_GROUP_LIMIT");

	return limit && group_fd >= 0 && group_fd < 1024 &&
	       ++members[group_fd] >= strtol(limit, NULL, 10);
}

static long open_event(syscall_function *real, const struct perf_event_attr *asked, int pid,
		       int cpu, int group_fd, unsigned long flags)
{
	struct perf_event_attr attr = { 0 };

	memcpy(&attr, asked,
	       asked->size && asked->size < sizeof(attr) ? asked->size : sizeof(attr));
	attr.size = sizeof(attr);
	if (attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE ||
	    attr.type == PERF_TYPE_RAW) {
		if (is_group_full(group_fd)) {
			errno = EINVAL;
			return -1;
		}
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = PERF_COUNT_SW_CPU_CLOCK;
		attr.precise_ip = 0;
		attr.sample_type &= ~(__u64)PERF_SAMPLE_BRANCH_STACK;
		attr.branch_sample_type = 0;
	}
	if (flags & PERF_FLAG_PID_CGROUP && getenv("FAKE_PMU_NO_CONTROLLER")) {
		errno = ENOENT;
		return -1;
	}
	if (pid == -1 || flags & PERF_FLAG_PID_CGROUP)
		pid = getpid();
	return real(SYS_perf_event_open, &attr, pid, cpu, group_fd, flags & ~PERF_FLAG_PID_CGROUP);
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
