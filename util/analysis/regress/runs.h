/*
 * What the runs of the old and the new code cost, by call path. Functions are told apart by name,
 * so that an id means the same in every run.
 */
#pragma once

#include "base/error.h"
#include "base/intern.h"
#include "format/abi/heap-events.h"

enum side {
	OLD,
	NEW,
	NR_SIDES
};

static inline const char *side_name(enum side side)
{
	return side == OLD ? "old" : "new";
}

/* A run that has no others beside it is cut into this many stretches of time. */
#define TIME_BLOCKS 20

struct path_cost {
	u32 path;
	u32 block; /* 0, unless the run is alone on its side */
	u64 period, samples;
	double squares; /* the sum of the squared periods; of the heap, the sampling variance */
};

struct run {
	VEC(struct path_cost) costs;
	u64 first_time, last_time; /* of its samples */
	u64 samples, lost, throttles;
	u64 skipped;	       /* samples whose periods the recorder added to others */
	u64 start_ns;	       /* of the command */
	u64 wall_ns;	       /* of the command, or 0 if the recording does not show it */
	u64 alone_ns;	       /* what that would be without waits for a CPU, or likewise 0 */
	double rate;	       /* samples a second, or 0 if that is not fixed */
	double missing;	       /* the cost of the samples that were not kept, as estimated */
	double borrowed;       /* the cost of those skipped, which may be in the wrong functions */
	double sampled_share;  /* of the time, if the sampler was multiplexed; else 0 */
	double selected_share; /* of the samples, by --time and --cpu */
	bool misses_unknown_cost;
	bool has_unseen_heap; /* it ran a program without the heap's helper */
	bool is_unfinished;   /* some of its processes outlived the recording */
	bool is_partial;      /* it was recorded without children, or from a later start */
	bool copies_stacks;
	bool wants_more_cpus;
};

#define WALL_TIME "wall time"
#define CPU_TIME "CPU time"
#define PEAK_MEMORY "peak memory"

/* Something that was counted rather than sampled, with a value for each run. */
struct counted {
	char *name, *unit;
	double *values[NR_SIDES];
};

struct function_key {
	u32 binary, name; /* in the table of names */
};

/* All zeroes is an empty set. */
struct runs {
	VEC(struct run) sides[NR_SIDES];
	struct intern_table names;
	struct intern_table functions;
	struct intern_table paths; /* arrays of function ids, the sampled one first */
	char *event;
	char *core_kinds; /* that were added up, or NULL */
	VEC(struct counted) counters;
	struct arena storage;	/* of the counters */
	char *doubts[NR_SIDES]; /* why a side's costs may be too low by any amount; or NULL */
	enum heap_event heap_event;
	bool costs_are_nanoseconds, costs_are_bytes;
	bool depends_on_speed; /* the event does, as time and cycles do and instructions do not */
	bool misses_kernel;
	bool is_filtered; /* the costs are of only a part of each run */
	bool has_several_hosts;
	bool has_stacks;
	str_vec warnings;
};

#define UNKNOWN_NAME "[unknown]"

u32 runs__add_function(struct runs *runs, const char *binary, const char *name);
/* Takes a binary that only the new side has for the old one that has the same functions. */
void runs__pair_renamed_binaries(struct runs *runs);
/* Whether the sides took turns, so that runs with the same number are neighbours in time. */
bool runs__are_interleaved(const struct runs *runs);
/* Whether each run of one side was at the same time as that with its number on the other. */
bool runs__ran_together(const struct runs *runs);
/* Whether both sides met the machine in the same state: in turns, or at the same time. */
bool runs__took_turns(const struct runs *runs);
/* A side's first doubt stays. */
void runs__doubt(struct runs *runs, enum side side, const char *format, ...) __printf(3, 4);
/* Takes copies of the names. The values start as zeroes. */
struct counted *runs__add_counter(struct runs *runs, const char *name, const char *unit);
/* Adds the counters that every run has. Without saved ones, wall time is from the recordings. */
void runs__add_counters(struct runs *runs, const str_vec *const recordings[NR_SIDES]);
/* Or NULL. */
const struct counted *runs__counter(const struct runs *runs, const char *name);
/* What decides beside the costs; or NULL. A verdict on a part or on the heap is not about time. */
const struct counted *runs__deciding_wall_time(const struct runs *runs);
void runs__free(struct runs *runs);

static inline const struct function_key *runs__function(const struct runs *runs, u32 id)
{
	return intern__bytes(&runs->functions, id);
}

static inline const char *runs__name(const struct runs *runs, u32 function)
{
	return intern__bytes(&runs->names, runs__function(runs, function)->name);
}

static inline const char *runs__binary(const struct runs *runs, u32 function)
{
	return intern__bytes(&runs->names, runs__function(runs, function)->binary);
}

static inline const u32 *runs__path(const struct runs *runs, u32 path, size_t *depth)
{
	*depth = intern__size(&runs->paths, path) / sizeof(u32);
	return intern__bytes(&runs->paths, path);
}

static inline u32 runs__sampled_function(const struct runs *runs, u32 path)
{
	return *(const u32 *)intern__bytes(&runs->paths, path);
}

/* Declares @cost as a pointer to each cost of each run of the side. */
#define runs__for_each_cost(cost, runs, side)    \
	vec_for_each(run_, &(runs)->sides[side]) \
		vec_for_each(cost, &run_->costs)
