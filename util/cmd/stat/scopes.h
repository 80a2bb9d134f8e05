/* The scopes that counts are summed for: everything, or each CPU, core, socket or thread. */
#pragma once

#include "capture/counters.h"
#include "cmd/stat/stat-options.h"

struct count_scope {
	u64 key;    /* scopes are printed in its order */
	char *name; /* such as "S0-D0-C1" or "sleep-123"; a CPU's is its number */
};

/* Where each of an event's counters belongs, in the order of counters__of(). */
typedef VEC(struct count_scope) scope_list;

struct error *scopes__find(scope_list *scopes, const struct counters *counters,
			   enum aggregation aggregation) __must_check;
void scopes__free(scope_list *scopes);
