/*
 * Follows a recording's allocations and frees, and makes the samples of what is live at the peak
 * and at the end. It keeps only those. All zeroes is that of a recording without a heap.
 */
#pragma once

#include "format/abi/heap-events.h"
#include "model/session/heap-trends.h"
#include "model/session/workers.h"

/* Of the time and the samples that are chosen. The first four are bytes, but for the count. */
struct heap_totals {
	u64 of[NR_HEAP_EVENTS];
	u64 peak_time;	     /* when all processes together had most, whichever are chosen */
	bool has_lost_frees; /* so what is live, or was at the peak, is not known */
};

typedef VEC(struct allocation *) allocation_list;

struct heap_ledger {
	struct evsel *events[NR_HEAP_EVENTS];
	struct heap_totals totals;
	struct heap_trends trends;

	/* Private. */
	struct workers *workers;
	struct machine *machine;
	const time_ranges *ranges; /* empty for all */
	const struct session_options *options;
	struct resolver *resolver; /* if the filter looks at frames */
	u64 last_time;
	VEC(struct heap_process *) processes;
	struct hashmap process_by_pid;
	allocation_list gone_since_peak, leaks;
	u64 live_bytes, peak_bytes, nr_allocations, nr_at_peak;
	u64 chosen_live_bytes;
};

/* It stays all zeroes unless the session has every event of the heap. */
void heap_ledger__init(struct heap_ledger *ledger, const struct evlist *events,
		       struct workers *workers, struct machine *machine,
		       const struct selection *selection);

static inline bool heap_ledger__is_open(const struct heap_ledger *ledger)
{
	return ledger->workers != NULL;
}

/* Takes a stored sample of one of its events, and hands the workers what that stands for. */
void heap_ledger__add(struct heap_ledger *ledger, struct pending_sample pending,
		      const struct sample *sample);
/* Takes every other record, before the machine does. */
void heap_ledger__note(struct heap_ledger *ledger, const struct session_event *event);
/* At the end of the recording: hands over what is live, and what was at the peak. */
void heap_ledger__finish(struct heap_ledger *ledger);
void heap_ledger__free(struct heap_ledger *ledger);
