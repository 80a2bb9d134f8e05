#include "cmd/stat/checkup.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>

#include "arch/host.h"
#include "base/file.h"
#include "base/number.h"
#include "capture/diagnose.h"
#include "capture/fallback.h"
#include "capture/probe-access.h"
#include "format/event/cgroup.h"
#include "format/event/tracefs.h"

#define SAMPLED .sample_period = 1000000, .sample_type = PERF_SAMPLE_IP
#define USER_SPACE .exclude_kernel = 1, .exclude_hv = 1

/* As record and stat would open it. */
static struct error *try_opening(struct perf_event_attr attr, bool may_leave_out_kernel)
{
	struct evsel *evsel = evsel__new(&attr, NULL);
	int code = probe_with_fallbacks(evsel, may_leave_out_kernel);
	struct error *error = code ? diagnose_blocker(evsel, &(struct target){ 0 }, code) : NULL;

	evsel__free(evsel);
	return error;
}

static struct error *check_kernel_symbols(const struct privileges *privileges)
{
	autoclose int fd = open("/proc/kallsyms", O_RDONLY | O_CLOEXEC);
	s64 restriction = 0;
	STRBUF(symbols);

	if (fd < 0)
		return error__system(errno, "cannot read /proc/kallsyms");
	/* Per-CPU symbols come first on some kernels, and only the first of them is truly at 0. */
	strbuf__set_len(&symbols, (size_t)MAX(read(fd, strbuf__reserve(&symbols, 4096), 4096), 0));
	for (char *rest = symbols.data; rest;) {
		u64 address;

		if (scan_hex(strsep(&rest, "\n"), &address) && address)
			return NULL;
	}
	file_read_number(&restriction, "/proc/sys/kernel/kptr_restrict");
	if (!restriction)
		TRY(privileges__check(privileges, PARANOID_KERNEL));
	return error__remedy(error__new("kernel.kptr_restrict is %lld, which hides their addresses",
					restriction),
			     "run 'sudo sysctl kernel.kptr_restrict=0'");
}

static struct error *check_precise_samples(const struct privileges *privileges)
{
	TRY(try_opening(
		(struct perf_event_attr){ .type = PERF_TYPE_HARDWARE, SAMPLED, .precise_ip = 1 },
		true));
	return arch_precision() == PRECISION_IGNORED ?
		       error__new("the kernel accepts :p for this CPU, but ignores it") :
		       NULL;
}

static struct error *check_other_users(const struct privileges *privileges)
{
	return privileges->perfmon ? NULL :
				     error__remedy(error__new("watching them needs CAP_PERFMON"),
						   "run perf with sudo");
}

static struct error *check_whole_cpus(const struct privileges *privileges)
{
	return privileges__check(privileges, PARANOID_WHOLE_CPUS);
}

static struct error *check_cgroups(const struct privileges *privileges)
{
	autofree char *root = cgroup_mount_point();

	TRY(check_whole_cpus(privileges));
	return root ? NULL :
		      error__remedy(error__new("no cgroup file system is mounted"),
				    "run 'sudo mount -t cgroup2 none /sys/fs/cgroup'");
}

static struct error *check_tracepoints(const struct privileges *privileges)
{
	autofree char *mounts = file_read_value("/proc/self/mounts");
	__cleanup(tracepoint_list__free) tracepoint_list found = { 0 };

	TRY(tracefs_check_built_in());
	/* Looking for events would mount it, if we may. */
	if (privileges->admin && !(mounts && strstr(mounts, " tracefs ")))
		return NULL;
	TRY(tracefs_find_events("sched", "sched_switch", &found));
	return privileges__check(privileges, PARANOID_RAW_TRACEPOINTS);
}

static struct error *check_uprobes(const struct privileges *privileges)
{
	return probe_access_check(PROBE_USER, privileges->admin);
}

static struct error *check_kprobes(const struct privileges *privileges)
{
	return probe_access_check(PROBE_KERNEL, privileges->admin);
}

static const struct {
	const char *name;
	struct error *(*check)(const struct privileges *privileges);
	struct perf_event_attr attr; /* that must open, if there is no function */
} checks[] = {
	{ "Your programs, in user space",
	  .attr = { .type = PERF_TYPE_SOFTWARE, SAMPLED, USER_SPACE } },
	{ "Their time in the kernel", .attr = { .type = PERF_TYPE_SOFTWARE, SAMPLED } },
	{ "Names of kernel functions", .check = check_kernel_symbols },
	{ "Hardware counters (cycles)", .attr = { .type = PERF_TYPE_HARDWARE, USER_SPACE } },
	{ "Precise samples (:p)", .check = check_precise_samples },
	{ "Branch records (-b)",
	  .attr = { .type = PERF_TYPE_HARDWARE,
		    .sample_period = 1000000,
		    .sample_type = PERF_SAMPLE_BRANCH_STACK,
		    .branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER,
		    USER_SPACE } },
	{ "Other users' processes (-p)", .check = check_other_users },
	{ "Whole CPUs (-a, -C)", .check = check_whole_cpus },
	{ "Control groups (-G)", .check = check_cgroups },
	{ "Tracepoints", .check = check_tracepoints },
	{ "Probes on programs", .check = check_uprobes },
	{ "Probes on the kernel", .check = check_kprobes },
};

static void add_setting(struct checkup *checkup, const char *name, const char *setting)
{
	s64 value;

	if (file_read_number(&value, "/proc/sys/kernel/%s", setting))
		vec_push(&checkup->limits, { name, xasprintf("%lld (kernel.%s)", value, setting) });
}

static void add_limits(struct checkup *checkup)
{
	struct rlimit descriptors, locked;

	add_setting(checkup, "Paranoid level", "perf_event_paranoid");
	add_setting(checkup, "Samples a second", "perf_event_max_sample_rate");
	add_setting(checkup, "Frames in a stack", "perf_event_max_stack");
	add_setting(checkup, "KiB of buffer for each CPU", "perf_event_mlock_kb");
	if (getrlimit(RLIMIT_MEMLOCK, &locked) == 0 && locked.rlim_max != RLIM_INFINITY)
		vec_push(&checkup->limits,
			 { "KiB more for all CPUs",
			   xasprintf("%llu (ulimit -Hl)", (u64)locked.rlim_max >> 10) });
	if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0)
		vec_push(&checkup->limits, { "Descriptors", xasprintf("%llu (ulimit -Hn)",
								      (u64)descriptors.rlim_max) });
}

void checkup__run(struct checkup *checkup)
{
	const struct privileges privileges = privileges_of_self();

	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		/* If the first fails, it is the reason for all. */
		size_t tried = i && checkup->abilities.items[0].blocker ? 0 : i;
		struct error *blocker = checks[tried].check ?
						checks[tried].check(&privileges) :
						try_opening(checks[tried].attr, false);

		vec_push(&checkup->abilities, { checks[i].name, blocker });
	}
	add_limits(checkup);
}

void checkup__free(struct checkup *checkup)
{
	vec_for_each(ability, &checkup->abilities)
		error__free(ability->blocker);
	vec_for_each(limit, &checkup->limits)
		free(limit->value);
	vec_free(&checkup->abilities);
	vec_free(&checkup->limits);
}
