/* The threads that a graph tells apart, and the names at the roots of their stacks. */
#pragma once

#include "output/flamegraph/graph.h"

/* These two fill in the graph's threads, and the graph's id for each of a profile's threads. */
void flame_threads__list(struct flame_graph *graph, const struct named_profile *profile,
			 u32_vec *ids);
void flame_threads__pair(struct flame_graph *graph, const struct named_profile *before,
			 const struct named_profile *after, u32_vec *old_ids, u32_vec *new_ids);

/* A name to be freed for each of the profile's threads; none if all would be the same. */
str_vec flame_threads__roots(const struct named_profile *profile);
