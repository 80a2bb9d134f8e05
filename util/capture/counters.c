#include "capture/counters.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/attr-hook.h"
#include "capture/diagnose.h"
#include "capture/fallback.h"
#include "format/event/cgroup.h"

#define ATTACH_ATTEMPTS 8

struct counters_opener {
	struct event_opener opener;
	struct counters *counters;
	int cgroup_fd;
};

static struct open_call describe_call(const struct counters *counters, const struct evsel *evsel,
				      size_t slot, int cgroup_fd)
{
	return (struct open_call){
		.attr = &evsel->attr,
		.pid = evsel->cgroup ? cgroup_fd : counters__thread(counters, slot)->tid,
		.cpu = counters__cpu(counters, slot),
		.group_fd =
			evsel__is_leader(evsel) ? -1 : counters__of(counters, evsel->leader)[slot],
		.flags = PERF_FLAG_FD_CLOEXEC | (evsel->cgroup ? PERF_FLAG_PID_CGROUP : 0),
	};
}

static bool can_count_there(const struct evsel *evsel, const struct open_call *call)
{
	return (evsel__is_leader(evsel) || call->group_fd >= 0) &&
	       (call->cpu < 0 || !evsel->cpus.len || int_vec__contains(&evsel->cpus, call->cpu));
}

static void close_event(const struct counters *counters, const struct evsel *evsel)
{
	for (size_t slot = 0; slot < counters__per_event(counters); slot++) {
		int fd = steal_fd(&counters__of(counters, evsel)[slot]);

		close_descriptor(&fd);
	}
}

/*
 * Returns 0 or an errno value. A thread that has exited meanwhile is left out, and so is one of a
 * user's that we may not watch, such as an ssh-agent.
 */
static int open_everywhere(struct event_opener *opener, struct evsel *evsel)
{
	const struct counters_opener *place = container_of(opener, struct counters_opener, opener);
	struct counters *counters = place->counters;
	int *fds = counters__of(counters, evsel);
	int reason_for_none = 0;
	size_t denied = 0;

	for (size_t slot = 0; slot < counters__per_event(counters); slot++) {
		struct open_call call = describe_call(counters, evsel, slot, place->cgroup_fd);
		int code;

		if (!can_count_there(evsel, &call))
			continue;
		fds[slot] = (int)syscall(SYS_perf_event_open, &evsel->attr, call.pid, call.cpu,
					 call.group_fd, call.flags);
		code = fds[slot] < 0 ? errno : 0;
		if (code == EACCES && counters->target->user) {
			denied++;
		} else if (code && code != ESRCH) {
			close_event(counters, evsel);
			return code;
		}
		reason_for_none = denied ? EACCES : code;
	}
	if (!counters__is_open(counters, evsel))
		return reason_for_none;
	counters->denied_threads = MAX(counters->denied_threads, denied / counters->nr_cpus);
	return 0;
}

static void close_everywhere(struct event_opener *opener, struct evsel *evsel)
{
	close_event(container_of(opener, struct counters_opener, opener)->counters, evsel);
}

static void split_group(struct counters *counters, struct evsel *leader)
{
	log_debug("the weak group of '%s' does not fit; opening its events one by one",
		  evsel__name(leader));
	for (u32 i = 0; i < leader->nr_members; i++) {
		struct evsel *member = evlist__at(counters->evlist, leader->index + i);

		close_event(counters, member);
		member->leader = member;
		member->attr.disabled = leader->attr.disabled;
		member->attr.enable_on_exec = leader->attr.enable_on_exec;
		member->attr.read_format &= ~(u64)PERF_FORMAT_GROUP;
		if (!member->attr.sample_period) {
			member->attr.freq = leader->attr.freq;
			member->attr.sample_period = leader->attr.sample_period;
		}
	}
	leader->nr_members = 1;
}

static bool may_stay_closed(const struct counters *counters, const struct evsel *evsel, int code)
{
	if (cgroup_is_at_fault(evsel, code))
		return false;
	return counters->use == COUNTERS_COUNT && evsel->nr_members == 1 &&
	       (open_error_means_unsupported(code) || code == EINVAL);
}

/* Sets @next to the index of the event to open next: an earlier one if a group was split. */
static struct error *open_event(struct counters *counters, struct evsel *evsel, u32 *next)
{
	struct counters_opener place = {
		.opener = { .open = open_everywhere,
			    .close = close_everywhere,
			    .may_leave_out_kernel = !target__is_cpu_wide(counters->target),
			    .may_use_clock = counters->use == COUNTERS_SAMPLE },
		.counters = counters,
	};
	autoclose int cgroup_fd = -1;
	int code;

	*next = evsel->index + 1;
	if (evsel->tool != TOOL_NONE)
		return NULL;
	if (evsel->cgroup && !target__is_cpu_wide(counters->target))
		return error__remedy(error__new("a cgroup can only be measured on whole CPUs"),
				     "add -a or -C");
	if (evsel->cgroup)
		TRY(cgroup_open(evsel->cgroup, &cgroup_fd));
	place.cgroup_fd = cgroup_fd;
	code = event_opener__open(&place.opener, evsel);
	counters->kernel_was_denied |= place.opener.kernel_was_denied;
	if (code == EINVAL && evsel->weak_group && !evsel__is_leader(evsel)) {
		*next = evsel->leader->index;
		split_group(counters, evsel->leader);
		return NULL;
	}
	if (code && !may_stay_closed(counters, evsel, code))
		return diagnose_open_failure(evsel, counters->target, code);
	if (code)
		log_debug("cannot count '%s': %s", evsel__name(evsel), strerror(code));
	return NULL;
}

static struct error *open_events(struct counters *counters, struct evlist *evlist,
				 const struct target *target, enum counter_use use)
{
	s64 paranoid_level = file_read_number(2, "/proc/sys/kernel/perf_event_paranoid");
	size_t nr_open = 0;

	*counters = (struct counters){ .evlist = evlist,
				       .target = target,
				       .use = use,
				       .per_cpu = target__is_cpu_wide(target) ||
						  (use == COUNTERS_SAMPLE && !target->per_thread),
				       .paranoid_level = (int)paranoid_level };
	limits__raise(&counters->limits);
	counters->nr_cpus = counters->per_cpu ? target->cpus.len : 1;
	vec_extend_to(&counters->fds, evlist__count(evlist) * counters__per_event(counters), 0xff);
	for (u32 next = 0; next < evlist__count(evlist);)
		TRY(open_event(counters, evlist__at(evlist, next), &next));
	vec_for_each(fd, &counters->fds)
		nr_open += *fd >= 0;
	return limits__leave_spare_descriptors(nr_open) ?
		       NULL :
		       diagnose_open_failure(evlist__at(evlist, 0), target, EMFILE);
}

static struct error *finish_descriptor(struct counters *counters, struct evsel *evsel, size_t slot)
{
	int fd = counters__of(counters, evsel)[slot];
	struct open_call call = describe_call(counters, evsel, slot, -1);
	u64 id;

	attr_hook__note(&call, fd);
	if (evsel->filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, evsel->filter))
		return error__system(errno, "the kernel refuses the filter '%s' for '%s'",
				     evsel->filter, evsel__name(evsel));
	if (counters->use != COUNTERS_SAMPLE)
		return NULL;
	if (ioctl(fd, PERF_EVENT_IOC_ID, &id))
		return error__system(errno, "cannot get the id of '%s'", evsel__name(evsel));
	evlist__add_id(counters->evlist, evsel, id);
	return NULL;
}

/* What must happen only to the descriptors that are kept. */
static struct error *finish_events(struct counters *counters)
{
	evlist__for_each(evsel, counters->evlist) {
		evsel__update_layout(evsel);
		for (size_t slot = 0; slot < counters__per_event(counters); slot++) {
			if (counters__of(counters, evsel)[slot] >= 0)
				TRY(finish_descriptor(counters, evsel, slot));
		}
	}
	if (counters->denied_threads)
		log_warning("%zu threads of the user '%s' are left out, because only root may "
			    "watch them",
			    counters->denied_threads, counters->target->user);
	return NULL;
}

struct error *counters__open(struct counters *counters, struct evlist *evlist,
			     const struct target *target, enum counter_use use)
{
	TRY(open_events(counters, evlist, target, use));
	return finish_events(counters);
}

/*
 * A thread that starts while the events are being opened has inherited all of them, some or none,
 * and nothing says which. Opening more for it could count it twice, so everything is opened afresh.
 */
struct error *counters__attach(struct counters *counters, struct evlist *evlist,
			       struct target *target, int workload_pid, enum counter_use use)
{
	bool kernel_was_denied = false;
	size_t newcomers = 0;

	for (int attempt = 1; attempt <= ATTACH_ATTEMPTS; attempt++) {
		TRY(target__resolve(target, workload_pid));
		TRY(open_events(counters, evlist, target, use));
		kernel_was_denied |= counters->kernel_was_denied;
		newcomers = target__count_new_threads(target);
		if (!newcomers)
			break;
		if (attempt < ATTACH_ATTEMPTS)
			counters__close(counters);
	}
	counters->kernel_was_denied = kernel_was_denied;
	if (newcomers)
		log_warning("%zu threads started while perf was attaching, and may be left out",
			    newcomers);
	return finish_events(counters);
}

bool counters__is_open(const struct counters *counters, const struct evsel *evsel)
{
	for (size_t slot = 0; slot < counters__per_event(counters); slot++) {
		if (counters__of(counters, evsel)[slot] >= 0)
			return true;
	}
	return false;
}

struct error *counters__enable_event(const struct counters *counters, struct evsel *evsel,
				     bool enable)
{
	for (size_t slot = 0; slot < counters__per_event(counters); slot++) {
		int fd = counters__of(counters, evsel)[slot];

		if (fd >= 0 &&
		    ioctl(fd, enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0))
			return error__system(errno, "cannot %s '%s'", enable ? "enable" : "disable",
					     evsel__name(evsel));
	}
	return NULL;
}

/* A group runs while its leader does, so its members are switched on first and never off. */
struct error *counters__enable(const struct counters *counters, bool enable)
{
	for (u32 left = evlist__count(counters->evlist); left; left--) {
		struct evsel *evsel = evlist__at(counters->evlist, left - 1);

		if (!evsel->stays_on && (enable || evsel__is_leader(evsel)))
			TRY(counters__enable_event(counters, evsel, enable));
	}
	return NULL;
}

void counters__close(struct counters *counters)
{
	vec_for_each(fd, &counters->fds)
		close_descriptor(fd);
	vec_free(&counters->fds);
	limits__restore(&counters->limits);
}
