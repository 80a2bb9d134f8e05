/*
 * A stand-in for a CPU with several kinds of core, for LD_PRELOAD; build it with -shared -fPIC. A
 * hardware event becomes cpu-clock on the one CPU of its kind, so the kernel itself keeps the times
 * enabled and running as it would on such a CPU.
 *
 * FAKE_CORES="4:0 1000:1" gives each PMU's type and its CPU.
 * FAKE_CORES_AIMING=ENOENT or EINVAL refuses a PMU's type in a generic event's config, as Linux on
 * Arm does before 6.6 and before 5.13.
 * FAKE_CORES_TURNS=N makes hardware events that are not pinned say that they ran for 1/N of the
 * time.
 */
#include "fake-open.h"

#define MOST_DESCRIPTORS 1024
#define BOTH_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

typedef ssize_t read_function(int fd, void *buffer, size_t size);
typedef int close_function(int fd);

static char takes_turns[MOST_DESCRIPTORS];

/* The CPU of the PMU of this type, or with 0 of the first that has @cpu. Or -1. */
static int cpu_of_kind(long type, int cpu)
{
	char *rest = getenv("FAKE_CORES");

	while (rest && *rest) {
		long its_type = strtol(rest, &rest, 10), its_cpu = strtol(rest + 1, &rest, 10);

		if ((!type || type == its_type) && (cpu < 0 || cpu == its_cpu))
			return (int)its_cpu;
	}
	return -1;
}

static long open_event(syscall_function *real, const struct perf_event_attr *asked, int pid,
		       int cpu, int group_fd, unsigned long flags)
{
	const char *aiming = getenv("FAKE_CORES_AIMING");
	struct perf_event_attr attr = copy_of(asked);
	long type = asked->type, fd;

	if (type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT ||
	    type == PERF_TYPE_BREAKPOINT)
		return real(SYS_perf_event_open, asked, pid, cpu, group_fd, flags);
	if (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE) {
		type = (long)(asked->config >> 32);
		if (type && aiming && strcmp(aiming, "ENOENT") == 0)
			return refuse(ENOENT);
		if (type && aiming &&
		    (asked->type == PERF_TYPE_HARDWARE ||
		     (asked->config & 0xff) >= PERF_COUNT_HW_CACHE_MAX))
			return refuse(EINVAL);
		if (aiming)
			type = 0;
	}
	cpu = cpu_of_kind(type, cpu);
	if (cpu < 0)
		return refuse(ENOENT);
	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_CPU_CLOCK;
	attr.precise_ip = 0;
	fd = real(SYS_perf_event_open, &attr, pid, cpu, group_fd, flags);
	if (fd >= 0 && fd < MOST_DESCRIPTORS)
		takes_turns[fd] =
			(char)(!attr.pinned && (attr.read_format & BOTH_TIMES) == BOTH_TIMES);
	return fd;
}

ssize_t read(int fd, void *buffer, size_t size)
{
	ssize_t length = ((read_function *)dlsym(RTLD_NEXT, "read"))(fd, buffer, size);
	const char *turns = getenv("FAKE_CORES_TURNS");
	__u64 *words = buffer;

	if (turns && length >= (ssize_t)(3 * sizeof(*words)) && fd < MOST_DESCRIPTORS &&
	    takes_turns[fd])
		words[2] /= strtoull(turns, NULL, 10);
	return length;
}

int close(int fd)
{
	if (fd >= 0 && fd < MOST_DESCRIPTORS)
		takes_turns[fd] = 0;
	return ((close_function *)dlsym(RTLD_NEXT, "close"))(fd);
}
