/* The places that counts are summed for: everything, or each CPU, core, socket or thread. */
#pragma once

#include "capture/counters.h"
#include "cmd/stat/stat-options.h"

struct place {
	u64 key;    /* places are printed in its order */
	char *name; /* such as "S0-D0-C1" or "sleep-123"; a CPU's is its number */
};

/* Where each of an event's counters belongs, in the order of counters__of(). */
typedef VEC(struct place) place_list;

struct error *places__find(place_list *places, const struct counters *counters,
			   enum aggregation aggregation) __must_check;
void places__free(place_list *places);
