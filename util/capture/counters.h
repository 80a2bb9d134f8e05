/* The kernel's side of an evlist: a descriptor for each event, CPU and thread. */
#pragma once

#include "event/evlist.h"
#include "event/target.h"

struct counters {
	struct evlist *evlist;
	const struct target *target;
	size_t nr_cpus; /* 1 when the events follow their threads to any CPU */
	bool per_cpu;
	int_vec fds; /* -1 for a thread that was gone, or an event that is not supported */
	bool kernel_was_denied; /* an event was limited to user space */
	int paranoid_level;
};

enum counter_use {
	COUNTERS_SAMPLE, /* on each CPU, with ids; every event must open */
	COUNTERS_COUNT,	 /* on any CPU; an event that the machine lacks is left closed */
};

/*
 * Opens the events. Their attrs and names change to what the kernel accepted: without features that
 * it lacks, in user space alone if that is all it allows, and cpu-clock for sampled cycles.
 */
struct error *counters__open(struct counters *counters, struct evlist *evlist,
			     const struct target *target, enum counter_use use) __must_check;
struct error *counters__enable(const struct counters *counters, bool enable) __must_check;
void counters__close(struct counters *counters);

static inline size_t counters__per_event(const struct counters *counters)
{
	return counters->nr_cpus * counters->target->threads.len;
}

/* An event's descriptors, by CPU and then by thread. */
static inline int *counters__of(const struct counters *counters, const struct evsel *evsel)
{
	return counters->fds.items + evsel->index * counters__per_event(counters);
}
