/* Keeps a page small enough to open and to answer at once. */
#pragma once

#include "output/flamegraph/paths.h"

/*
 * Sorts the costs by side, event, thread and time. Above the request's limit it merges what is too
 * small to see, and adds notes that say what. Returns the sorted paths, to be freed.
 */
struct flame_path *flame_graph__reduce(struct flame_graph *graph);
