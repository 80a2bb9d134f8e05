/*
 * A stand-in for hardware counters, for LD_PRELOAD; build it with -shared -fPIC. The kernel gets
 * cpu-clock in place of a hardware event, and the caller's own process in place of a whole CPU. The
 * caller's attr is untouched, so this shows what is asked for, not what hardware would count.
 *
 * FAKE_PMU_CPU refuses what a driver of Linux 6.12 does: "intel" has precise samples, "amd" passes
 * them to IBS, "apple" must exclude guests, and "virtual" has no precise samples.
 * FAKE_PMU_KERNEL=MAJOR.MINOR refuses the parts of an attr that are newer than that.
 * FAKE_PMU_GROUP_LIMIT=N refuses a group of more than N events, as a PMU with N counters does.
 * FAKE_PMU_NO_CONTROLLER refuses every cgroup, as one without the perf_event controller is.
 */
#include "fake-open.h"

static int is_group_full(int group_fd)
{
	static long members[1024];
	const char *limit = getenv("FAKE_PMU_GROUP_LIMIT");

	return limit && group_fd >= 0 && group_fd < 1024 &&
	       ++members[group_fd] >= strtol(limit, NULL, 10);
}

static int is_older_than(long major, long minor)
{
	char *version = getenv("FAKE_PMU_KERNEL");
	long its_major = version ? strtol(version, &version, 10) : 0;

	return version && its_major * 100 + strtol(version + 1, NULL, 10) < major * 100 + minor;
}

/* By number, since the system's headers may be older too. */
static int is_too_new(const struct perf_event_attr *attr)
{
	__u64 flags = (&attr->read_format)[1];

	return (flags >> 38 && is_older_than(6, 19)) ||
	       (attr->read_format >> 4 && is_older_than(6, 0)) ||
	       ((flags >> 34 || attr->sample_type >> 24) && is_older_than(5, 12)) ||
	       (attr->sample_type >> 22 && is_older_than(5, 11)) ||
	       ((attr->branch_sample_type >> 17 || attr->sample_type >> 21 || flags >> 32) &&
		is_older_than(5, 7)) ||
	       (flags >> 29 && is_older_than(5, 1));
}

static int refusal_by_ibs(const struct perf_event_attr *attr)
{
	int is_cycles = attr->type == PERF_TYPE_RAW ?
				attr->config == 0x76 || attr->config == 0xc1 :
				attr->type == PERF_TYPE_HARDWARE && attr->config == 0;

	if (attr->precise_ip > 2)
		return EOPNOTSUPP;
	if (!is_cycles)
		return ENOENT;
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		return EOPNOTSUPP;
	return attr->exclude_user || attr->exclude_kernel || attr->exclude_hv ||
			       attr->exclude_idle || attr->exclude_host || attr->exclude_guest ||
			       !attr->sample_period ?
		       EINVAL :
		       0;
}

static int refusal_by_driver(const struct perf_event_attr *attr)
{
	const char *cpu = getenv("FAKE_PMU_CPU");

	if (cpu && strcmp(cpu, "apple") == 0)
		return attr->exclude_guest ? 0 : EOPNOTSUPP;
	if (!cpu || !attr->precise_ip)
		return 0;
	if (strcmp(cpu, "amd") == 0)
		return refusal_by_ibs(attr);
	if (strcmp(cpu, "virtual") == 0)
		return EOPNOTSUPP;
	return attr->sample_period ? 0 : EINVAL;
}

/* The kernel checks the right to see it before it asks a driver. */
static int refusal_of_user(syscall_function *real, const struct perf_event_attr *attr)
{
	struct perf_event_attr plain = { .type = PERF_TYPE_SOFTWARE,
					 .size = sizeof(plain),
					 .disabled = 1,
					 .exclude_kernel = attr->exclude_kernel };
	long fd = real(SYS_perf_event_open, &plain, 0, -1, -1, 0);

	return fd < 0 ? errno : close((int)fd);
}

static long open_event(syscall_function *real, const struct perf_event_attr *asked, int pid,
		       int cpu, int group_fd, unsigned long flags)
{
	struct perf_event_attr attr = copy_of(asked);

	if (is_too_new(&attr))
		return refuse(EINVAL);
	if (attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE ||
	    attr.type == PERF_TYPE_RAW) {
		int code = refusal_by_driver(&attr);

		if (code)
			return refuse(refusal_of_user(real, &attr) ?: code);
		if (is_group_full(group_fd))
			return refuse(EINVAL);
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = PERF_COUNT_SW_CPU_CLOCK;
		attr.precise_ip = 0;
		attr.sample_type &= ~(__u64)PERF_SAMPLE_BRANCH_STACK;
		attr.branch_sample_type = 0;
	}
	if (flags & PERF_FLAG_PID_CGROUP && getenv("FAKE_PMU_NO_CONTROLLER"))
		return refuse(ENOENT);
	if (pid == -1 || flags & PERF_FLAG_PID_CGROUP)
		pid = getpid();
	/*
	 * A made-up sysfs may list more CPUs than there are, and nothing runs on those. Hundreds of
	 * timers on one real CPU would overrun its interrupt. The kernel then stops all timers
	 * there for up to 100 ms, and other tests miss their samples.
	 */
	if (cpu >= sysconf(_SC_NPROCESSORS_CONF)) {
		cpu = 0;
		if (attr.type == PERF_TYPE_SOFTWARE)
			attr.config = PERF_COUNT_SW_DUMMY;
	}
	return real(SYS_perf_event_open, &attr, pid, cpu, group_fd, flags & ~PERF_FLAG_PID_CGROUP);
}
