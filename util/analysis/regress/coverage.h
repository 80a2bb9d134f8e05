/* What a recording missed of its run, and what that means for the side as a whole. */
#pragma once

#include "analysis/regress/runs.h"
#include "analysis/regress/sharing.h"
#include "model/session/session.h"

/* All zeroes, but for the event, is the start of a recording. */
struct coverage {
	struct evsel *event;
	struct hashmap pause_by_stream;
	u64_vec pause_starts;	    /* 0 for a stream that is not paused */
	u64 programs, heap_helpers; /* that were started, and that were loaded */
	u64 lost_allocations;
	u64 paused_ns;
	s32 workload;	      /* the process that was started, or 0 */
	u64 start_ns, end_ns; /* of that process */
	s64 living_tasks;
	struct sharing sharing;
};

void coverage__take_record(struct coverage *coverage, const struct session_event *event);
/* After the last record: fills in what @run missed, and scales its costs up by that. */
void coverage__conclude(struct coverage *coverage, const struct session *session, struct run *run);
void coverage__free(struct coverage *coverage);

/* Once both sides are loaded: adds the warnings and doubts that follow from their runs. */
void runs__review_coverage(struct runs *runs);
