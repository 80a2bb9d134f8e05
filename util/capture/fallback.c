#include "capture/fallback.h"

#include <errno.h>
#include <sys/resource.h>

#include "base/log.h"
#include "base/text.h"
#include "capture/diagnose.h"
#include "event/pmu.h"

bool open_error_means_unsupported(int code)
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

/* PMUs outside the cores, such as msr, power and uncore, refuse every kind of exclusion. */
static bool include_guests(struct evsel *evsel)
{
	__cleanup(pmus__free) struct pmus pmus = { 0 };
	const struct pmu *pmu;

	if (!evsel->attr.exclude_guest || evsel->host_or_guest_given ||
	    evsel->attr.type < PERF_TYPE_MAX)
		return false;
	pmu = evsel->pmu_name ? pmus__find(&pmus, evsel->pmu_name) : NULL;
	if (pmu && pmu->is_core)
		return false;
	evsel->attr.exclude_guest = 0;
	return true;
}

/* Newest first: Linux 6.0, 5.12, 5.7 and 5.1. */
static bool drop_newest_feature(struct perf_event_attr *attr)
{
	if (attr->read_format & FORMAT_LOST)
		attr->read_format &= ~FORMAT_LOST;
	else if (attr->build_id)
		attr->build_id = 0;
	else if (attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT)
		attr->sample_type ^= PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_WEIGHT;
	else if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
		attr->branch_sample_type &= ~(u64)PERF_SAMPLE_BRANCH_HW_INDEX;
	else if (attr->ksymbol)
		attr->ksymbol = 0;
	else
		return false;
	return true;
}

/* Whether a modifier can follow the name without a colon, as in "cycles:p" and "cpu/event=1/". */
static bool has_modifiers(struct evsel *evsel)
{
	const char *name = evsel__name(evsel);
	const char *rest = evsel->tracepoint ? str_after(name, evsel->tracepoint) : NULL;

	return strpbrk(rest ? rest : name, ":/");
}

static bool limit_to_user_space(struct counters *counters, struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->attr;
	autofree char *name = NULL;

	/* Recent kernels want this said as well, though such a sample has no kernel frames. */
	if (attr->exclude_kernel && evsel__samples(evsel, PERF_SAMPLE_CALLCHAIN) &&
	    !attr->exclude_callchain_kernel) {
		attr->exclude_callchain_kernel = 1;
		return true;
	}
	if (attr->exclude_kernel || evsel->privilege_given || attr->exclude_user ||
	    target__is_cpu_wide(counters->target))
		return false;
	attr->exclude_kernel = attr->exclude_hv = 1;
	attr->exclude_callchain_kernel = evsel__samples(evsel, PERF_SAMPLE_CALLCHAIN);
	name = xasprintf("%s%su", evsel__name(evsel), has_modifiers(evsel) ? "" : ":");
	evsel__set_name(evsel, name);
	counters->kernel_was_denied = true;
	return true;
}

static bool fall_back_to_clock(struct evsel *evsel)
{
	if (!evsel__is(evsel, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES) ||
	    evsel__samples(evsel, PERF_SAMPLE_BRANCH_STACK))
		return false;
	log_message(evsel->is_default ? LOG_DEBUG : LOG_WARNING,
		    "this machine cannot sample cycles; sampling cpu-clock");
	evsel->attr.type = PERF_TYPE_SOFTWARE;
	evsel->attr.config = PERF_COUNT_SW_CPU_CLOCK;
	if (evsel->use_highest_precision)
		evsel->attr.precise_ip = 3;
	free(steal(evsel->name));
	return true;
}

bool counters__fall_back(struct counters *counters, struct evsel *evsel, int code)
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
		return include_guests(evsel) || drop_newest_feature(&evsel->attr);
	return counters->use == COUNTERS_SAMPLE && open_error_means_unsupported(code) &&
	       !cgroup_is_at_fault(evsel, code) && fall_back_to_clock(evsel);
}
