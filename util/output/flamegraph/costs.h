/* A graph's costs, as few as a page can hold, in the order in which it reads them. */
#pragma once

#include "output/flamegraph/graph.h"

/* How many differ in their side, event, thread or stack. */
size_t flame_costs__count_kinds(const struct flame_graph *graph);
/*
 * Sorts them by side, event, thread and time. If there are more than @limit, those of one kind that
 * follow each other are bundled at one time. Sums over all of the time stay exact.
 */
void flame_costs__settle(struct flame_graph *graph, size_t limit);
/* A track is the costs of one side, event and thread. Summed waits have their own. */
int flame_costs__compare_tracks(const struct flame_cost *a, const struct flame_cost *b);
