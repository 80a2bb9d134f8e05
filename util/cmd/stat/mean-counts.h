/* Counts by scope and event, as means over the runs that were added. All zeroes is empty. */
#pragma once

#include "base/statistics/running.h"
#include "cmd/stat/scopes.h"
#include "cmd/stat/snapshot.h"

struct event_count {
	struct running_mean count; /* scaled for multiplexing, but not yet to the event's unit */
	struct running_mean enabled_ns, running_ns;
	double latest;	 /* the count of the latest run */
	u32 nr_counters; /* 0 where the event is not open */
	bool supported;	 /* it is open in some scope */
	bool merged;	 /* its counts are part of another event's */
};

struct scope_counts {
	struct count_scope scope;
	struct event_count *events; /* by evsel->index */
};

struct mean_counts {
	VEC(struct scope_counts) scopes; /* by key */
	VEC(struct run_times) runs;
	struct running_mean elapsed_ns;
};

/* The counters of one run. */
struct count_source {
	const struct evlist *evlist;
	const struct target *target; /* for the tool events */
	const struct counter_slots *slots;
	const scope_list *scopes;
	const u32 *row_of_event; /* the index of the event that each is added to */
	bool no_scale;
};

/* Adds what was counted between two snapshots, as one run. */
void mean_counts__add(struct mean_counts *means, const struct count_source *source,
		      const struct snapshot *before, const struct snapshot *now);
void mean_counts__free(struct mean_counts *means);

static inline bool event_count__is_known(const struct event_count *count)
{
	return count->running_ns.mean > 0;
}
