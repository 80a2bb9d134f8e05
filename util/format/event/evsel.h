/* One event: what is asked of the kernel, or what a file says was asked. */
#pragma once

#include "base/vec.h"
#include "cli/options.h"
#include "format/abi/heap-events.h"
#include "format/event/names.h"

/* Its samples are waits: the time is a wait's end, and the period its nanoseconds. */
#define OFF_CPU_EVENT "offcpu-time"

struct tep_event;

/* What an event's own terms, as in cycles/period=1000/, set in place of record's options. */
struct event_terms {
	u64 period, frequency;	   /* 0 if not given */
	u64 usual_period;	   /* the CPU vendor's advice, for when no rate is chosen; or 0 */
	char *call_graph;	   /* as for --call-graph, or NULL */
	char *branch_type;	   /* as for -j, or NULL */
	u32 stack_size, max_stack; /* 0 if not given */
	enum tristate time, inherit, overwrite;
	bool chooses_cpus; /* cpu= has set the event's CPUs */
};

struct generic_event {
	bool is_set;
	u32 type, config;
};

struct evsel {
	struct perf_event_attr attr;
	struct sample_layout layout; /* call evsel__update_layout() after changing the attr */
	char *name;		     /* as typed or as stored; NULL until evsel__name() makes one */
	u32 index;		     /* in its evlist */
	u64_vec ids;		     /* the kernel's, one for each CPU and thread */

	struct evsel *leader; /* itself, unless it is a member of a group */
	u32 nr_members;	      /* of a leader, itself included; they follow it in the evlist */
	char *group_name;

	struct tep_event *format; /* of a tracepoint; owned by the recording's tracing data */
	char *tracepoint;	  /* "system:event", of one that is to be recorded */
	char *filter;
	char *cgroup;	   /* from -G, or NULL */
	char *merged_name; /* as typed, if that matched several PMUs of one kind; or NULL */
	char *pmu_name;	   /* of an event that names its PMU, or NULL */
	int_vec cpus;	   /* the only CPUs on which it counts; empty for all */
	char *unit;	   /* or NULL */
	double scale;	   /* from a count to the unit */
	struct generic_event stands_for; /* if the attr holds a PMU's own number for one */
	struct evsel *first_kind;  /* of those that are this event on each kind of core; or NULL */
	char *added_kinds, *title; /* if it stands for all of those; see event/kinds.h */
	double sampled_share;	   /* of the time, if it took turns at a counter; else 0 */
	enum tool_event tool;
	struct event_terms terms;
	bool is_hybrid;	       /* it counts on one of several kinds of core, which pmu_name names */
	bool is_left_unscaled; /* it lacked a counter at times, and its periods cannot make up for
				  that */
	bool sample_read;      /* :S */
	bool weak_group;       /* :W */
	bool privilege_given;  /* the user chose :u, :k or :h */
	bool host_or_guest_given;   /* the user chose :H or :G */
	bool use_highest_precision; /* lower precise_ip until the kernel accepts it */
	bool is_default;	    /* the user named no event */
	bool stays_on;		    /* counters__enable() leaves it alone */
	bool is_unwound_early; /* the recorder turns its copies of the stack into call chains */
	bool has_spare_walk;   /* the kernel walks frame pointers too, only for Go's other stacks */
	bool is_off_cpu;       /* its name is OFF_CPU_EVENT */
	enum heap_event heap_event; /* by its name too */
};

void evsel__free(struct evsel *evsel);
const char *evsel__name(struct evsel *evsel);
/* Takes a copy, made safe to print. */
void evsel__set_name(struct evsel *evsel, const char *name);

static inline void evsel__update_layout(struct evsel *evsel)
{
	sample_layout__init(&evsel->layout, &evsel->attr);
}

static inline bool evsel__is(const struct evsel *evsel, u32 type, u64 config)
{
	return evsel->attr.type == type && evsel->attr.config == config;
}

/* Whether it is this hardware or cache event, on whichever kind of core. */
static inline bool evsel__is_generic(const struct evsel *evsel, u32 type, u64 config)
{
	if (evsel->stands_for.is_set)
		return evsel->stands_for.type == type && evsel->stands_for.config == config;
	return evsel->attr.type == type && (u32)evsel->attr.config == config;
}

static inline bool evsel__is_dummy(const struct evsel *evsel)
{
	return evsel__is(evsel, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
}

static inline bool evsel__is_clock(const struct evsel *evsel)
{
	return evsel__is(evsel, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK) ||
	       evsel__is(evsel, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
}

/* Whether its periods are nanoseconds. */
static inline bool evsel__is_time(const struct evsel *evsel)
{
	return evsel__is_clock(evsel) || evsel->is_off_cpu;
}

static inline bool evsel__is_bytes(const struct evsel *evsel)
{
	return evsel->heap_event && evsel->heap_event != HEAP_COUNT;
}

static inline bool evsel__is_leader(const struct evsel *evsel)
{
	return evsel->leader == evsel;
}

static inline bool evsel__samples(const struct evsel *evsel, u64 sample_type)
{
	return (evsel->attr.sample_type & sample_type) != 0;
}

/* Opens the event on our own process and closes it. Returns 0 or an errno value. */
int probe_event(const struct perf_event_attr *attr);
