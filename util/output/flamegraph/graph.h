/* What a flame graph shows, in either format: one profile, or two with their functions matched. */
#pragma once

#include "analysis/named/named-profile.h"
#include "output/flamegraph/request.h"
#include "output/flamegraph/threads.h"

enum flame_side {
	FLAME_BEFORE,
	FLAME_AFTER, /* also the only side of a single profile */
	FLAME_SIDES
};

enum flame_kind {
	FLAME_NATIVE,
	FLAME_INLINED,
	FLAME_KERNEL,
	FLAME_JIT,
	FLAME_BLOCKED, /* one of these three ends the stack of a wait */
	FLAME_RUNNABLE,
	FLAME_WAITING, /* in one of those two states */
	FLAME_UNKNOWN,
	FLAME_COMMAND, /* the root of each stack, where several commands ran */
	FLAME_MERGED,  /* stands for calls that were too small to keep */
};

static inline bool flame_kind__is_wait(enum flame_kind kind)
{
	return kind >= FLAME_BLOCKED && kind <= FLAME_WAITING;
}

struct flame_function {
	char *name;
	char *label; /* the name, short enough for a frame */
	const char *binary;
	enum flame_kind kind;
	u32 first_id; /* its index before sorting */
};

/* A line of a function. A function's own index is also that of its place without a line. */
struct flame_place {
	u32 function;
	u32 file; /* or NO_ID */
	u32 line; /* or 0 */
};

struct flame_file {
	const char *path, *folder; /* as in a named_frame */
};

/* Samples with one stack. On a timeline they are also of one moment, and mostly only one. */
struct flame_cost {
	u64 time; /* since the origin; 0 without a timeline */
	u64 period, samples;
	u32 thread, stack;
	u32 event;
	u32 waker;	   /* of a span: its index among the timeline's and one; or 0 */
	u32 window, slack; /* of a sum, as in its moment */
	u8 side;
	bool is_span;	/* one wait, which starts at @time and lasts for @period */
	bool is_summed; /* short waits, whose span is the window */
};

struct flame_timeline {
	u64 origin, length; /* in nanoseconds; the length is 0 if there is none */
	u64 bundle; /* the most samples that were given one time, or 0 if all have their own */
	const struct intern_table *wakers;	  /* the profile's; NULL without a timeline */
	VEC(struct named_loss) losses;		  /* their times are since the origin */
	VEC(struct named_heap_level) heap_levels; /* likewise; in order, and of all recordings */
};

/* It borrows strings from the profiles. Set @request, and leave the rest zero. */
struct flame_graph {
	const struct flame_request *request;
	size_t runs[FLAME_SIDES]; /* what a side's costs are to be divided by; 0 if it is absent */
	VEC(const struct sampled_event *) events;
	flame_threads threads;
	VEC(struct flame_function) functions; /* in the order of their labels */
	VEC(struct flame_file) files;
	VEC(struct flame_place) places;
	struct intern_table stacks; /* of places, the root first, and then a path's @past_self */
	VEC(struct flame_cost) costs;
	struct flame_timeline timeline;
	str_vec notes; /* what a reader should be warned of */
};

/* @before is NULL unless two profiles are compared. Free the graph even if this fails. */
struct error *flame_graph__build(struct flame_graph *graph, const struct named_profile *before,
				 const struct named_profile *after) __must_check;
void flame_graph__free(struct flame_graph *graph);

/* In degrees. It tells the kind, and varies with the name so that neighbours stand apart. */
unsigned int flame_function__hue(const struct flame_function *function);
const char *flame_kind__name(enum flame_kind kind);
