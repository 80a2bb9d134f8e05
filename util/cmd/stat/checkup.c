#include "cmd/stat/checkup.h"

#include <errno.h>
#include <sys/resource.h>

#include "arch/host.h"
#include "base/file.h"
#include "base/text.h"
#include "binary/symbol/symbol-lists.h"
#include "capture/diagnose.h"
#include "capture/fallback.h"
#include "capture/probe-access.h"
#include "format/event/cgroup.h"
#include "format/event/evlist.h"
#include "format/event/tracefs.h"

#define SAMPLED .sample_period = 1000000, .sample_type = PERF_SAMPLE_IP
#define USER_SPACE .exclude_kernel = 1, .exclude_hv = 1

/* As record and stat would open it. */
static struct error *try_opening(struct perf_event_attr attr, bool may_leave_out_kernel)
{
	__cleanup(evlist__free) struct evlist evlist = { 0 };
	struct evsel *evsel = evlist__add(&evlist, &attr, NULL);
	int code = probe_with_fallbacks(evsel, may_leave_out_kernel);

	return code ? diagnose_blocker(evsel, &(struct target){ 0 }, code) : NULL;
}

static struct error *check_kernel_symbols(const struct privileges *privileges)
{
	s64 restriction = file_read_number(0, "/proc/sys/kernel/kptr_restrict");

	if (access("/proc/kallsyms", R_OK))
		return error__system(errno, "cannot read /proc/kallsyms");
	if (running_kernel_text().address)
		return NULL;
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

static void print_ability(const char *name, const struct error *blocker,
			  const struct error *blocker_above, struct strbuf *out)
{
	strbuf__addf(out, "  %-*s %s", CHECKUP_NAME_WIDTH, name, blocker ? "no" : "yes");
	if (blocker && blocker_above && str_equal(blocker->message, blocker_above->message)) {
		strbuf__add_str(out, ": as above");
	} else if (blocker) {
		strbuf__addf(out, ": %s", blocker->message);
		if (blocker->remedy)
			strbuf__addf(out, "\n  %*s     %s", CHECKUP_NAME_WIDTH, "",
				     blocker->remedy);
	}
	strbuf__add_char(out, '\n');
}

bool checkup__print_abilities(struct strbuf *out)
{
	const struct privileges privileges = privileges_of_self();
	struct error *above = NULL;
	bool any = false;

	strbuf__add_str(out, "What you can measure here:\n");
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		/* If the first fails, it is the reason for all. */
		size_t tried = any ? i : 0;
		struct error *blocker = checks[tried].check ?
						checks[tried].check(&privileges) :
						try_opening(checks[tried].attr, false);

		any |= !blocker;
		print_ability(checks[i].name, blocker, above, out);
		error__free(above);
		above = blocker;
	}
	error__free(above);
	return any;
}

static void print_setting(struct strbuf *out, const char *name, const char *setting)
{
	s64 value = file_read_number(NO_NUMBER, "/proc/sys/kernel/%s", setting);

	if (value != NO_NUMBER)
		strbuf__addf(out, "  %-*s %lld (kernel.%s)\n", CHECKUP_NAME_WIDTH, name, value,
			     setting);
}

void checkup__print_limits(struct strbuf *out)
{
	struct rlimit descriptors, locked;

	strbuf__add_str(out, "\nLimits:\n");
	print_setting(out, "Paranoid level", "perf_event_paranoid");
	print_setting(out, "Samples a second", "perf_event_max_sample_rate");
	print_setting(out, "Frames in a stack", "perf_event_max_stack");
	print_setting(out, "KiB of buffer for each CPU", "perf_event_mlock_kb");
	if (getrlimit(RLIMIT_MEMLOCK, &locked) == 0 && locked.rlim_max != RLIM_INFINITY)
		strbuf__addf(out, "  %-*s %llu (ulimit -Hl)\n", CHECKUP_NAME_WIDTH,
			     "KiB more for all CPUs", (u64)locked.rlim_max >> 10);
	if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0)
		strbuf__addf(out, "  %-*s %llu (ulimit -Hn)\n", CHECKUP_NAME_WIDTH, "Descriptors",
			     (u64)descriptors.rlim_max);
}
