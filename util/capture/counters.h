/* The kernel's side of an evlist: a descriptor for each event, CPU and thread. */
#pragma once

#include "capture/limits.h"
#include "format/event/evlist.h"
#include "format/event/target.h"

enum counter_use {
	COUNTERS_SAMPLE, /* on each CPU, with ids; every event must open */
	COUNTERS_COUNT, /* an event that the machine lacks is left closed, unless it leads others */
};

struct counters {
	struct evlist *evlist;
	const struct target *target;
	enum counter_use use;
	size_t nr_cpus; /* 1 when the events follow their threads to any CPU */
	bool per_cpu;	/* when the target is CPU-wide, or is sampled and not per thread */
	/* -1 for a thread that was gone, a CPU outside evsel->cpus, a tool or unsupported event. */
	int_vec fds;
	bool kernel_was_denied; /* an event was limited to user space */
	size_t denied_threads;
	int paranoid_level;
	/* Set by the owner, or NULL: they get small rings of their own. The first is the tracker.
	 */
	const struct evsel *kept_apart[2];
	struct raised_limits limits; /* until they are closed */
};

/*
 * Opens the events on a resolved target. Their attrs and names change to what the kernel accepted,
 * as capture/fallback.h says. A weak group that does not fit is split, and loses PERF_FORMAT_GROUP.
 */
struct error *counters__open(struct counters *counters, struct evlist *evlist,
			     const struct target *target, enum counter_use use) __must_check;
/* Resolves the target and opens the events, without missing threads that start meanwhile. */
struct error *counters__attach(struct counters *counters, struct evlist *evlist,
			       struct target *target, int workload_pid, enum counter_use use)
	__must_check;
struct error *counters__enable(const struct counters *counters, bool enable) __must_check;
struct error *counters__enable_event(const struct counters *counters, struct evsel *evsel,
				     bool enable) __must_check;
/* Whether the event has a descriptor anywhere. */
bool counters__is_open(const struct counters *counters, const struct evsel *evsel);
/* Also after a failure to open. */
void counters__close(struct counters *counters);

static inline bool counters__keep_apart(const struct counters *counters, const struct evsel *evsel)
{
	return evsel == counters->kept_apart[0] || evsel == counters->kept_apart[1];
}

static inline size_t counters__per_event(const struct counters *counters)
{
	return counters->nr_cpus * counters->target->threads.len;
}

/* An event's descriptors, in slots: by CPU and then by thread. */
static inline int *counters__of(const struct counters *counters, const struct evsel *evsel)
{
	return counters->fds.items + evsel->index * counters__per_event(counters);
}

/* A run of so many slots writes to one ring: all those of a CPU, or that of one thread. */
static inline size_t counters__slots_per_ring(const struct counters *counters)
{
	return counters->per_cpu ? counters->target->threads.len : 1;
}

static inline size_t counters__nr_runs(const struct counters *counters)
{
	return counters->per_cpu ? counters->nr_cpus : counters->target->threads.len;
}

/* -1 for any. */
static inline int counters__cpu(const struct counters *counters, size_t slot)
{
	const struct target *target = counters->target;

	return counters->per_cpu ? target->cpus.items[slot / target->threads.len] : -1;
}

static inline const struct target_thread *counters__thread(const struct counters *counters,
							   size_t slot)
{
	return &counters->target->threads.items[slot % counters->target->threads.len];
}
