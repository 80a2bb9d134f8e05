/* The scopes that counts are summed for: everything, or each CPU, core, socket or thread. */
#pragma once

#include "capture/counters.h"
#include "cmd/stat/stat-options.h"
#include "cmd/stat/topology.h"
#include "format/data/count-records.h"

/* Where the counters of a run or of a recording are. An event's slots go by CPU, then by thread. */
struct counter_slots {
	int_vec cpus; /* -1 alone if the counters follow their threads */
	mapped_threads threads;
	VEC(bool) is_open; /* by event, then by slot */
};

void counter_slots__take(struct counter_slots *slots, const struct counters *counters,
			 bool with_names);
void counter_slots__free(struct counter_slots *slots);

static inline bool counter_slots__are_per_cpu(const struct counter_slots *slots)
{
	return slots->cpus.items[0] >= 0;
}

struct count_scope {
	u64 key;    /* scopes are printed in its order */
	char *name; /* such as "S0-D0-C1" or "sleep-123"; a CPU's is its number */
};

/* The scope of each slot. */
typedef VEC(struct count_scope) scope_list;

/* @topology is needed only where a scope joins CPUs. */
struct error *scopes__find(scope_list *scopes, const struct counter_slots *slots,
			   enum aggregation aggregation, struct cpu_topology *topology)
	__must_check;
void scopes__free(scope_list *scopes);
