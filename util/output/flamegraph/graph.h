/* What a flame graph shows, in either format: one profile, or two with their functions matched. */
#pragma once

#include "analysis/named/named-profile.h"
#include "base/output.h"
#include "output/flamegraph/request.h"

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
	FLAME_BLOCKED, /* this and the next end the stack of a wait */
	FLAME_RUNNABLE,
	FLAME_UNKNOWN,
	FLAME_COMMAND, /* the root of each stack, where several commands ran */
};

struct flame_function {
	char *name;
	char *label; /* the name, short enough for a frame */
	const char *binary;
	enum flame_kind kind;
	u32 first_id; /* its index before sorting */
};

struct flame_cost {
	enum flame_side side;
	u32 event, thread, stack;
	u64 period, samples;
};

/* It borrows strings from the profiles. Set @request, and leave the rest zero. */
struct flame_graph {
	const struct flame_request *request;
	size_t runs[FLAME_SIDES]; /* what a side's costs are to be divided by; 0 if it is absent */
	VEC(const struct sampled_event *) events;
	struct intern_table threads;	      /* their labels */
	VEC(struct flame_function) functions; /* in the order of their labels */
	struct intern_table stacks; /* of functions, the root first, and then a path's @past_self */
	VEC(struct flame_cost) costs;
	str_vec notes; /* what a reader should be warned of */
};

/* @before is NULL unless two profiles are compared. Free the graph even if this fails. */
struct error *flame_graph__build(struct flame_graph *graph, const struct named_profile *before,
				 const struct named_profile *after) __must_check;
void flame_graph__free(struct flame_graph *graph);

void flame_graph__write_html(const struct flame_graph *graph, struct output *out);
void flame_graph__write_svg(const struct flame_graph *graph, struct output *out);

/* A stack as it is read, from the root or from the sampled function. */
struct flame_path {
	const u32 *first;
	int step;
	u32 depth;
	u32 stack;
	u32 past_self; /* how many innermost frames follow the function that has the Self cost */
};

static inline u32 flame_path__at(const struct flame_path *path, u32 depth)
{
	return path->first[(ptrdiff_t)depth * path->step];
}

/* The number of functions that two paths start with in common. */
u32 flame_path__shared(const struct flame_path *a, const struct flame_path *b);
/* A path for each stack, to be freed. Those that start alike are neighbours, the shortest first. */
struct flame_path *flame_graph__sorted_paths(const struct flame_graph *graph, bool inverted);

/* In degrees. It tells the kind, and varies with the name so that neighbours stand apart. */
unsigned int flame_function__hue(const struct flame_function *function);
const char *flame_kind__name(enum flame_kind kind);
