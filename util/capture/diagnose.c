#include "capture/diagnose.h"

#include <errno.h>
#include <sys/resource.h>

#include "arch/host.h"
#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "capture/fallback.h"
#include "format/event/cgroup.h"

#define SETTINGS "/proc/sys/kernel/"
#define CAPABILITY_IPC_LOCK (1ULL << 14)
#define CAPABILITY_SYS_ADMIN (1ULL << 21)
#define CAPABILITY_PERFMON (1ULL << 38)

/* The kernel honours capabilities for perf only in the first user namespace. */
static u64 effective_capabilities(void)
{
	autofree char *users = file_read_value("/proc/self/uid_map");
	autofree char *status = file_read_value("/proc/self/status");
	const char *line = status ? strstr(status, "\nCapEff:") : NULL;
	u64 capabilities = 0;

	if (line && (!users || str_ends_with(users, " 4294967295")))
		scan_hex(text_skip_space(line + strlen("\nCapEff:")), &capabilities);
	return capabilities;
}

struct privileges privileges_of_self(void)
{
	u64 capabilities = effective_capabilities();
	s64 level = file_read_number(NO_NUMBER, SETTINGS "perf_event_paranoid");

	return (struct privileges){
		.has_perf_events = level != NO_NUMBER || access(SETTINGS, F_OK) != 0,
		.paranoid_level = level == NO_NUMBER ? PARANOID_USER_SPACE : (int)level,
		.perfmon = capabilities & (CAPABILITY_PERFMON | CAPABILITY_SYS_ADMIN),
		.admin = capabilities & CAPABILITY_SYS_ADMIN,
		.locks_memory = capabilities & CAPABILITY_IPC_LOCK,
		.seccomp = thread_status_number(getpid(), "Seccomp") > 0,
	};
}

struct error *privileges__check(const struct privileges *privileges, enum paranoid_level level)
{
	const char *activity = level == PARANOID_USER_SPACE ? "measuring anything" :
			       level == PARANOID_KERNEL	    ? "measuring the kernel" :
			       level == PARANOID_WHOLE_CPUS ? "measuring whole CPUs" :
							      "reading tracepoints' data";
	/* Above 2 are the levels of Debian's patch, which CAP_PERFMON does not lift. */
	bool needs_admin =
		privileges->paranoid_level > PARANOID_USER_SPACE && level == PARANOID_USER_SPACE;

	if (privileges->paranoid_level <= level ||
	    (needs_admin ? privileges->admin : privileges->perfmon))
		return NULL;
	return error__remedy(error__new("kernel.perf_event_paranoid is %d, at which %s needs %s",
					privileges->paranoid_level, activity,
					needs_admin ? "CAP_SYS_ADMIN" : "CAP_PERFMON"),
			     "run 'sudo sysctl kernel.perf_event_paranoid=%d'", level);
}

static int probe_user_space(u32 type)
{
	/* Config 0 is cpu-clock among software events, and cycles among hardware ones. */
	struct evsel evsel = { .attr = { .type = type, .exclude_kernel = 1, .exclude_hv = 1 },
			       .name = "a test event" };

	return probe_with_fallbacks(&evsel, false);
}

struct error *diagnose_missing_pmu(void)
{
	autofree char *cpus = NULL;
	int code = probe_user_space(PERF_TYPE_HARDWARE);

	if (code != ENOENT && code != ENODEV && code != EOPNOTSUPP)
		return NULL;
	cpus = file_read_value("/proc/cpuinfo");
	if (cpus && strstr(cpus, " hypervisor"))
		return error__remedy(
			error__new("this virtual machine has no hardware counters (PMU)"),
			"use -e cpu-clock, or have its host pass them on (QEMU: -cpu host,pmu=on)");
	return error__remedy(error__new("the kernel drives no hardware counters (PMU) on this CPU"),
			     "use -e cpu-clock; 'sudo dmesg | grep -i pmu' may say why");
}

static struct error *security_module_refuses(void)
{
	return error__remedy(
		error__new("a security module, such as SELinux or lockdown, refuses it"),
		"'sudo dmesg | grep -iE \"avc|lockdown\"' names the rule");
}

/* When even the least demanding event is refused with @code. */
static struct error *diagnose_total_refusal(const struct privileges *privileges, int code)
{
	struct error *paranoid;

	if (!privileges->has_perf_events || (code == ENOSYS && !privileges->seccomp))
		return error__remedy(error__new("this kernel has no perf events"),
				     "boot one that was built with CONFIG_PERF_EVENTS");
	/* The kernel's own refusal is EACCES. */
	if (privileges->seccomp && code != EACCES)
		return error__remedy(
			error__new("a seccomp filter blocks perf_event_open"),
			"in Docker or Podman, start the container with '--cap-add PERFMON'");
	paranoid = privileges__check(privileges, PARANOID_USER_SPACE);
	return paranoid ? paranoid : security_module_refuses();
}

static struct error *check_owners(const struct target *target)
{
	vec_for_each(thread, &target->threads) {
		autofree char *path = xasprintf("/proc/%d/exe", thread->tid);
		char unused;

		/* The link is guarded by the same test as the events. */
		if (thread->tid > 0 && readlink(path, &unused, 1) < 0 && errno == EACCES)
			return error__remedy(
				error__new("process %d is another user's or is privileged, and "
					   "watching it needs CAP_PERFMON",
					   thread->pid),
				"run perf with sudo");
	}
	return NULL;
}

static struct error *diagnose_denial(const struct evsel *evsel, const struct target *target,
				     int code)
{
	const struct privileges privileges = privileges_of_self();
	int least_code = probe_user_space(PERF_TYPE_SOFTWARE);

	if (least_code == EACCES || least_code == EPERM || least_code == ENOSYS)
		return diagnose_total_refusal(&privileges, least_code);
	if (code == ENOSYS)
		return error__new("the kernel cannot sample that on this architecture");
	if (evsel->attr.namespaces && !privileges.perfmon)
		return error__remedy(error__new("recording namespaces needs CAP_PERFMON"),
				     "run perf with sudo, or leave out --namespaces");
	if (!privileges.perfmon)
		TRY(check_owners(target));
	if (evsel->attr.type == PERF_TYPE_TRACEPOINT && evsel__samples(evsel, PERF_SAMPLE_RAW) &&
	    (code == EPERM || target__is_cpu_wide(target)))
		TRY(privileges__check(&privileges, PARANOID_RAW_TRACEPOINTS));
	if (target__is_cpu_wide(target))
		TRY(privileges__check(&privileges, PARANOID_WHOLE_CPUS));
	if (!evsel->attr.exclude_kernel || evsel__samples(evsel, PERF_SAMPLE_PHYS_ADDR) ||
	    evsel->attr.branch_sample_type & PERF_SAMPLE_BRANCH_KERNEL)
		TRY(privileges__check(&privileges, PARANOID_KERNEL));
	if (!privileges.admin)
		return error__remedy(error__new("the kernel keeps it for privileged users"),
				     "run perf with sudo");
	return security_module_refuses();
}

static bool needs_core_pmu(const struct evsel *evsel)
{
	u32 type = evsel->attr.type;

	return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_RAW;
}

/* The controller reaches the groups below the root once any other has been passed down. */
static struct error *diagnose_missing_controller(const char *cgroup)
{
	autofree char *root = cgroup_mount_point();

	return error__remedy(error__new("the cgroup '%s' lacks the perf_event controller", cgroup),
			     "run 'echo +pids | sudo tee %s/cgroup.subtree_control'",
			     root ? root : "/sys/fs/cgroup");
}

static struct error *diagnose_precision(const struct evsel *evsel, int code)
{
	struct evsel plain = { .attr = evsel->attr, .name = "a test event" };

	plain.attr.precise_ip = 0;
	if (code == ENOENT && probe_with_fallbacks(&plain, false))
		return NULL;
	if (code == EINVAL && arch_precision() == PRECISION_UNFILTERED &&
	    (evsel->attr.exclude_kernel || evsel->attr.exclude_user))
		return error__remedy(
			error__new(
				"this CPU's precise samples cover the kernel and user space alike"),
			"leave out :u and :k, and run as root or with "
			"kernel.perf_event_paranoid=1");
	return error__remedy(error__new("that precision is not supported with it here"),
			     "write :P for the highest that is");
}

/* Whether the event asks for some of these sample fields, and the kernel knows none. */
static bool lacks_fields(const struct evsel *evsel, u64 fields)
{
	return evsel__samples(evsel, fields) &&
	       probe_event(&(struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
						      .sample_type = fields,
						      .exclude_kernel = 1 }) == EINVAL;
}

static struct error *diagnose_unsupported(const struct evsel *evsel, const struct target *target,
					  int code)
{
	const struct perf_event_attr *attr = &evsel->attr;
	s64 most_hertz = file_read_number(-1, SETTINGS "perf_event_max_sample_rate");

	if (code == EINVAL && attr->freq && attr->sample_freq > (u64)most_hertz)
		return error__remedy(
			error__new("the kernel allows %lld samples a second", most_hertz),
			"run 'sudo sysctl kernel.perf_event_max_sample_rate=%llu'",
			attr->sample_freq);
	if (cgroup_is_at_fault(evsel, code))
		return diagnose_missing_controller(evsel->cgroup);
	if (needs_core_pmu(evsel))
		TRY(diagnose_missing_pmu());
	if (evsel__samples(evsel, PERF_SAMPLE_BRANCH_STACK))
		return error__remedy(error__new("branch records are not supported with it here"),
				     "leave out -b, -j and --call-graph lbr");
	if (attr->precise_ip)
		TRY(diagnose_precision(evsel, code));
	if (code == EINVAL &&
	    lacks_fields(evsel, PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE))
		return error__new("sampling the sizes of pages needs Linux 5.11");
	if (code == EINVAL && lacks_fields(evsel, PERF_SAMPLE_CGROUP))
		return error__new(
			"sampling cgroups needs Linux 5.7, built with CONFIG_CGROUP_PERF");
	if (code == EINVAL && evsel->cpus.len && !needs_core_pmu(evsel) &&
	    !target__is_cpu_wide(target))
		return error__remedy(error__new("its PMU counts whole CPUs, not tasks"), "add -a");
	if (code == EINVAL && !evsel__is_leader(evsel))
		return error__remedy(error__new("it cannot be counted together with its group"),
				     "make the group smaller, or weak with :W");
	if (code == EINVAL && attr->type == PERF_TYPE_BREAKPOINT)
		return error__new("the CPU cannot watch that address with that length and access");
	if (code == EINVAL)
		return error__new("the kernel finds its settings invalid");
	return error__remedy(error__new("it is not supported on this machine"),
			     "'perf list' shows what is");
}

static struct error *diagnose_descriptor_limit(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	return error__remedy(error__new("each event needs a descriptor for each CPU and thread, "
					"and the limit is %llu",
					(u64)limit.rlim_cur),
			     "run 'sudo prlimit --pid $$ --nofile=%llu' in this shell",
			     MAX((u64)limit.rlim_cur * 2, 1ULL << 20));
}

struct error *diagnose_blocker(const struct evsel *evsel, const struct target *target, int code)
{
	switch (code) {
	case EACCES:
	case EPERM:
	case ENOSYS:
		return diagnose_denial(evsel, target, code);
	case ENOENT:
	case ENODEV:
	case ENXIO:
	case EOPNOTSUPP:
	case EINVAL:
		return diagnose_unsupported(evsel, target, code);
	case EMFILE:
		return diagnose_descriptor_limit();
	case ESRCH:
		return error__new("the task has exited");
	case EBUSY:
		return error__new("another program has exclusive use of its PMU");
	case E2BIG:
		return error__new("one of its settings is newer than this kernel");
	case EINTR:
		return error__remedy(error__new("ftrace is using that probe"),
				     "disable its event in tracefs");
	case EOVERFLOW:
		return error__remedy(error__new("the stack is deeper than the kernel allows"),
				     "run 'sudo sysctl kernel.perf_event_max_stack=%u'",
				     evsel->attr.sample_max_stack);
	default:
		if (code == ENOSPC && evsel->attr.type == PERF_TYPE_BREAKPOINT)
			return error__new("all of the CPU's breakpoint registers are in use");
		return error__new("%s", strerror(code));
	}
}

struct error *diagnose_open_failure(struct evsel *evsel, const struct target *target, int code)
{
	struct error *error = diagnose_blocker(evsel, target, code);

	error->code = code;
	return error__context(error, "cannot open the event '%s'", evsel__name(evsel));
}
