/* Counts by place and event, as means over the runs that were added. All zeroes is empty. */
#pragma once

#include "base/statistics/running.h"
#include "cmd/stat/places.h"
#include "cmd/stat/snapshot.h"

struct event_count {
	struct running_mean count; /* scaled for multiplexing, but not yet to the event's unit */
	struct running_mean enabled_ns, running_ns;
	double latest;	 /* the count of the latest run */
	u32 nr_counters; /* 0 where the event is not open */
	bool supported;	 /* it is open in some place */
	bool merged;	 /* its counts are part of another event's */
};

struct place_counts {
	struct place place;
	struct event_count *events; /* by evsel->index */
};

struct tally {
	VEC(struct place_counts) places; /* by key */
	VEC(struct run_times) runs;
	struct running_mean elapsed_ns;
};

/* The counters of one run. */
struct tally_source {
	const struct counters *counters;
	const place_list *places;
	const u32 *row_of_event; /* the index of the event that each is added to */
	bool no_scale;
};

/* Adds what was counted between two snapshots, as one run. */
void tally__add(struct tally *tally, const struct tally_source *source,
		const struct snapshot *before, const struct snapshot *now);
void tally__free(struct tally *tally);

static inline bool event_count__is_known(const struct event_count *count)
{
	return count->running_ns.mean > 0;
}
