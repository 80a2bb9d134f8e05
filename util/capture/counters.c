#include "capture/counters.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/log.h"

static int open_one(const struct counters *counters, struct evsel *evsel, size_t slot)
{
	const struct target *target = counters->target;
	int cpu = counters->per_cpu ? target->cpus.items[slot / target->threads.len] : -1;
	int tid = target->threads.items[slot % target->threads.len].tid;
	int group_fd = evsel__is_leader(evsel) ? -1 : counters__of(counters, evsel->leader)[slot];

	return (int)syscall(SYS_perf_event_open, &evsel->attr, tid, cpu, group_fd,
			    PERF_FLAG_FD_CLOEXEC);
}

static void close_event(const struct counters *counters, const struct evsel *evsel)
{
	for (size_t slot = 0; slot < counters__per_event(counters); slot++) {
		int fd = steal_fd(&counters__of(counters, evsel)[slot]);

		close_descriptor(&fd);
	}
}

/* Returns 0 or an errno value. A thread that has exited meanwhile is left out. */
static int open_everywhere(const struct counters *counters, struct evsel *evsel)
{
	int *fds = counters__of(counters, evsel);
	bool any = false;

	for (size_t slot = 0; slot < counters__per_event(counters); slot++) {
		fds[slot] = open_one(counters, evsel, slot);
		if (fds[slot] < 0 && errno != ESRCH) {
			int code = errno;

			close_event(counters, evsel);
			return code;
		}
		any |= fds[slot] >= 0;
	}
	return any ? 0 : ESRCH;
}

static bool means_unsupported(int code)
{
	return code == ENOENT || code == ENODEV || code == ENXIO || code == EOPNOTSUPP;
}

static bool raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur == limit.rlim_max)
		return false;
	limit.rlim_cur = limit.rlim_max;
	return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

/* Newest first: Linux 6.0, 5.12 and 5.1. */
static bool drop_newest_feature(struct perf_event_attr *attr)
{
	if (attr->read_format & FORMAT_LOST)
		attr->read_format &= ~FORMAT_LOST;
	else if (attr->build_id)
		attr->build_id = 0;
	else if (attr->ksymbol)
		attr->ksymbol = 0;
	else
		return false;
	return true;
}

static bool limit_to_user_space(struct counters *counters, struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->attr;
	autofree char *name = NULL;

	if (attr->exclude_kernel || evsel->privilege_given)
		return false;
	attr->exclude_kernel = attr->exclude_hv = 1;
	attr->exclude_callchain_kernel = evsel__samples(evsel, PERF_SAMPLE_CALLCHAIN);
	name = xasprintf(
		"%s%su", evsel__name(evsel),
		strchr(evsel->name + (evsel->tracepoint ? strlen(evsel->tracepoint) : 0), ':') ?
			"" :
			":");
	evsel__set_name(evsel, name);
	counters->kernel_was_denied = true;
	return true;
}

static bool fall_back_to_clock(struct evsel *evsel)
{
	if (!evsel__is(evsel, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES))
		return false;
	log_debug("this machine cannot sample cycles; sampling cpu-clock");
	evsel->attr.type = PERF_TYPE_SOFTWARE;
	evsel->attr.config = PERF_COUNT_SW_CPU_CLOCK;
	if (evsel->use_highest_precision)
		evsel->attr.precise_ip = 3;
	free(steal(evsel->name));
	return true;
}

/* Changes something that may have caused the failure. Returns false when nothing is left to try. */
static bool adapt(struct counters *counters, struct evsel *evsel, int code, enum counter_use use)
{
	if (code == EMFILE)
		return raise_descriptor_limit();
	if (code == EACCES || code == EPERM)
		return limit_to_user_space(counters, evsel);
	if (evsel->use_highest_precision && evsel->attr.precise_ip &&
	    (code == EOPNOTSUPP || code == EINVAL)) {
		evsel->attr.precise_ip--;
		return true;
	}
	if (code == EINVAL)
		return drop_newest_feature(&evsel->attr);
	return use == COUNTERS_SAMPLE && means_unsupported(code) && fall_back_to_clock(evsel);
}

static struct error *explain_failure(const struct counters *counters, struct evsel *evsel, int code)
{
	struct error *error;

	if (means_unsupported(code)) {
		error = error__new("the event '%s' is not supported on this machine",
				   evsel__name(evsel));
		return error__remedy(
			error,
			"a virtual machine often has no hardware counters: try -e cpu-clock");
	}
	error = error__system(code, "cannot open the event '%s'", evsel__name(evsel));
	if (code == EACCES || code == EPERM)
		return error__remedy(
			error,
			"kernel.perf_event_paranoid is %d: lower it with sysctl, or run as root",
			counters->paranoid_level);
	return code == EMFILE ? error__remedy(error, "raise the limit with 'ulimit -n'") : error;
}

static struct error *finish_event(struct counters *counters, struct evsel *evsel,
				  enum counter_use use)
{
	evsel__update_layout(evsel);
	for (size_t slot = 0; slot < counters__per_event(counters); slot++) {
		int fd = counters__of(counters, evsel)[slot];
		u64 id;

		if (fd >= 0 && evsel->filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, evsel->filter))
			return error__system(errno, "the kernel refuses the filter '%s' for '%s'",
					     evsel->filter, evsel__name(evsel));
		if (fd < 0 || use != COUNTERS_SAMPLE)
			continue;
		if (ioctl(fd, PERF_EVENT_IOC_ID, &id))
			return error__system(errno, "cannot get the id of '%s'",
					     evsel__name(evsel));
		evlist__add_id(counters->evlist, evsel, id);
	}
	return NULL;
}

struct error *counters__open(struct counters *counters, struct evlist *evlist,
			     const struct target *target, enum counter_use use)
{
	s64 paranoid_level = 2;

	file_read_number(&paranoid_level, "/proc/sys/kernel/perf_event_paranoid");
	*counters = (struct counters){ .evlist = evlist,
				       .target = target,
				       .per_cpu = use == COUNTERS_SAMPLE,
				       .paranoid_level = (int)paranoid_level };
	counters->nr_cpus = counters->per_cpu ? target->cpus.len : 1;
	vec_extend_to(&counters->fds, evlist__count(evlist) * counters__per_event(counters), 0xff);
	evlist__for_each(evsel, evlist) {
		int code;

		if (evsel->use_highest_precision)
			evsel->attr.precise_ip = 3;
		do {
			code = open_everywhere(counters, evsel);
		} while (code && adapt(counters, evsel, code, use));
		if (code && !(use == COUNTERS_COUNT && means_unsupported(code)))
			return explain_failure(counters, evsel, code);
		TRY(finish_event(counters, evsel, use));
	}
	return NULL;
}

struct error *counters__enable(const struct counters *counters, bool enable)
{
	vec_for_each(fd, &counters->fds) {
		if (*fd >= 0 &&
		    ioctl(*fd, enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0))
			return error__system(errno, "cannot %s the events",
					     enable ? "enable" : "disable");
	}
	return NULL;
}

void counters__close(struct counters *counters)
{
	vec_for_each(fd, &counters->fds)
		close_descriptor(fd);
	vec_free(&counters->fds);
}
