/*
 * The kernel does not say which part of an attr it refuses. So concessions are made in order until
 * the event opens, and each is then taken back to see whether it was needed. If they do not suffice
 * the precision is lowered, where the user left that to us, and at last cycles become the clock.
 */
#include "capture/fallback.h"

#include <errno.h>

#include "base/log.h"
#include "base/text.h"

#define HIGHEST_PRECISION 3

enum concession {
	NO_DEFERRAL,
	NO_LOST_COUNT,
	NO_BUILD_IDS,
	NO_WEIGHT_PARTS,
	NO_BRANCH_INDEX,
	NO_KERNEL_SYMBOLS,
	WITH_GUESTS,
	WITHOUT_GUESTS,
	NR_CONCESSIONS
};

static const struct {
	int code; /* the refusal that it may cure */
	const char *text;
} concessions[] = {
	[NO_DEFERRAL] = { EINVAL, "without deferred call chains (Linux 6.19)" },
	[NO_LOST_COUNT] = { EINVAL, "without a count of lost samples (Linux 6.0)" },
	[NO_BUILD_IDS] = { EINVAL, "without build ids in mappings (Linux 5.12)" },
	[NO_WEIGHT_PARTS] = { EINVAL, "with one weight for a sample (Linux 5.12 has three)" },
	[NO_BRANCH_INDEX] = { EINVAL, "without the index of branch records (Linux 5.7)" },
	[NO_KERNEL_SYMBOLS] = { EINVAL, "without records of the kernel's new code (Linux 5.1)" },
	/* Some PMUs refuse every exclusion, and others cannot count in guests. */
	[WITH_GUESTS] = { EINVAL, "with guests included" },
	[WITHOUT_GUESTS] = { EOPNOTSUPP, "with guests excluded" },
};

/* The evsel's attr is always the one that was asked for, less the concessions that were made. */
struct negotiation {
	struct event_opener *opener;
	struct evsel *evsel;
	struct perf_event_attr asked;
	u32 made; /* a bit for each concession */
};

bool open_error_means_unsupported(int code)
{
	return code == ENOENT || code == ENODEV || code == ENXIO || code == EOPNOTSUPP;
}

bool cgroup_is_at_fault(const struct evsel *evsel, int code)
{
	return code == ENOENT && evsel->cgroup && probe_event(&evsel->attr) == 0;
}

static void concede(const struct evsel *evsel, enum concession which, struct perf_event_attr *attr)
{
	switch (which) {
	case NO_DEFERRAL:
		attr->defer_callchain = attr->defer_output = 0;
		break;
	case NO_LOST_COUNT:
		attr->read_format &= ~(u64)PERF_FORMAT_LOST;
		break;
	case NO_BUILD_IDS:
		attr->build_id = 0;
		break;
	case NO_WEIGHT_PARTS:
		if (attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT)
			attr->sample_type ^= PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_WEIGHT;
		break;
	case NO_BRANCH_INDEX:
		attr->branch_sample_type &= ~(u64)PERF_SAMPLE_BRANCH_HW_INDEX;
		break;
	case NO_KERNEL_SYMBOLS:
		attr->ksymbol = 0;
		break;
	default:
		if (!evsel->host_or_guest_given)
			attr->exclude_guest = which == WITHOUT_GUESTS;
		break;
	}
}

static void set_concessions(struct negotiation *talks, u32 made)
{
	talks->made = made;
	talks->evsel->attr = talks->asked;
	for (; made; made &= made - 1)
		concede(talks->evsel, (enum concession)__builtin_ctz(made), &talks->evsel->attr);
}

static int try_open(struct negotiation *talks, u32 made)
{
	set_concessions(talks, made);
	return talks->opener->open(talks->opener, talks->evsel);
}

static void log_step(struct negotiation *talks, int code, const char *step)
{
	log_debug("'%s' is refused (%s); trying %s", evsel__name(talks->evsel), strerror(code),
		  step);
}

/* Whether a modifier can follow the name without a colon, as in "cycles:p" and "cpu/event=1/". */
static bool has_modifiers(struct evsel *evsel)
{
	const char *name = evsel__name(evsel);
	const char *rest = evsel->tracepoint ? str_after(name, evsel->tracepoint) : NULL;

	return strpbrk(rest ? rest : name, ":/");
}

/* A denial is not ambiguous, so this is never taken back. */
static bool limit_to_user_space(struct negotiation *talks, int code)
{
	struct perf_event_attr *attr = &talks->asked;
	struct evsel *evsel = talks->evsel;
	bool has_chain = attr->sample_type & PERF_SAMPLE_CALLCHAIN;
	autofree char *name = NULL;

	/* Recent kernels want this said as well, though such a sample has no kernel frames. */
	if (attr->exclude_kernel && has_chain && !attr->exclude_callchain_kernel) {
		log_step(talks, code, "without the kernel's frames");
		attr->exclude_callchain_kernel = 1;
		return true;
	}
	if (attr->exclude_kernel || attr->exclude_user || evsel->privilege_given ||
	    !talks->opener->may_leave_out_kernel)
		return false;
	log_step(talks, code, "in user space alone");
	attr->exclude_kernel = attr->exclude_hv = 1;
	attr->exclude_callchain_kernel = has_chain;
	name = xasprintf("%s%su", evsel__name(evsel), has_modifiers(evsel) ? "" : ":");
	evsel__set_name(evsel, name);
	talks->opener->kernel_was_denied = true;
	return true;
}

/* The first that may cure the refusal and would change what was asked for; or NR_CONCESSIONS. */
static enum concession next_concession(const struct negotiation *talks, int code)
{
	enum concession which = 0;

	for (; which < NR_CONCESSIONS; which++) {
		struct perf_event_attr changed = talks->asked;

		concede(talks->evsel, which, &changed);
		if (concessions[which].code == code && !(talks->made >> which & 1) &&
		    memcmp(&changed, &talks->asked, sizeof(changed)) != 0)
			break;
	}
	return which;
}

/* The event is open before and after, unless an errno value is returned. */
static int take_back(struct negotiation *talks, u32 doubtful)
{
	u32 needed = talks->made;
	bool is_open = true;

	for (; doubtful; doubtful &= doubtful - 1) {
		enum concession which = (enum concession)__builtin_ctz(doubtful);

		if (is_open && talks->opener->close)
			talks->opener->close(talks->opener, talks->evsel);
		is_open = try_open(talks, needed & ~(1U << which)) == 0;
		if (!is_open)
			continue;
		needed &= ~(1U << which);
		log_debug("'%s' need not be opened %s", evsel__name(talks->evsel),
			  concessions[which].text);
	}
	return is_open ? 0 : try_open(talks, needed);
}

static int open_with_concessions(struct negotiation *talks)
{
	u32 made = 0, earlier = 0;
	int code;

	while ((code = try_open(talks, made))) {
		enum concession which = next_concession(talks, code);

		if ((code == EACCES || code == EPERM) && limit_to_user_space(talks, code))
			continue;
		if (which == NR_CONCESSIONS) {
			set_concessions(talks, 0);
			return code;
		}
		log_step(talks, code, concessions[which].text);
		earlier = made;
		made |= 1U << which;
	}
	return take_back(talks, earlier);
}

/* ENOENT is the answer for a precise event that cannot be passed on to a PMU for such samples. */
static int open_precisely(struct negotiation *talks)
{
	if (talks->evsel->use_highest_precision)
		talks->asked.precise_ip = HIGHEST_PRECISION;
	for (;;) {
		int code = open_with_concessions(talks);
		char step[32];

		if (!talks->evsel->use_highest_precision || !talks->asked.precise_ip ||
		    (code != EOPNOTSUPP && code != EINVAL && code != ENOENT))
			return code;
		talks->asked.precise_ip--;
		snprintf(step, sizeof(step), "with precision %u", (u32)talks->asked.precise_ip);
		log_step(talks, code, step);
	}
}

/* A refusal of the precision or of the branch records says nothing about cycles. */
static bool lacks_cycles(const struct evsel *evsel, int code)
{
	return evsel__is(evsel, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES) &&
	       open_error_means_unsupported(code) && !cgroup_is_at_fault(evsel, code) &&
	       !evsel__samples(evsel, PERF_SAMPLE_BRANCH_STACK) &&
	       !(evsel->attr.precise_ip && code == EOPNOTSUPP);
}

int event_opener__open(struct event_opener *opener, struct evsel *evsel)
{
	struct negotiation talks = { opener, evsel, evsel->attr, 0 };
	int code = open_precisely(&talks);

	if (!opener->may_use_clock || !lacks_cycles(evsel, code))
		return code;
	log_message(evsel->is_default ? LOG_DEBUG : LOG_WARNING,
		    "this machine cannot sample cycles; sampling cpu-clock");
	talks.asked.type = PERF_TYPE_SOFTWARE;
	talks.asked.config = PERF_COUNT_SW_CPU_CLOCK;
	free(steal(evsel->name));
	return open_precisely(&talks);
}

static int open_on_self(struct event_opener *opener, struct evsel *evsel)
{
	return probe_event(&evsel->attr);
}

int probe_with_fallbacks(struct evsel *evsel, bool may_leave_out_kernel)
{
	struct event_opener opener = { .open = open_on_self,
				       .may_leave_out_kernel = may_leave_out_kernel };

	return event_opener__open(&opener, evsel);
}
