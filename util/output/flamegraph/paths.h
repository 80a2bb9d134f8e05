/* A graph's stacks in the order of a call tree. */
#pragma once

#include "output/flamegraph/graph.h"

/* A stack as it is read, from the root or from the sampled function. */
struct flame_path {
	const u32 *first;
	int step;
	u32 depth;
	u32 stack;
	u32 past_self; /* how many innermost frames follow the function that has the Self cost */
	u32 shared;    /* how many places it starts with in common with the path before it */
};

static inline u32 flame_path__at(const struct flame_path *path, u32 depth)
{
	return path->first[(ptrdiff_t)depth * path->step];
}

/* A path for each stack, to be freed. Those that start alike are neighbours, the shortest first. */
struct flame_path *flame_graph__sorted_paths(const struct flame_graph *graph, bool inverted);
