/* A flame graph as a still picture. */
#pragma once

#include "base/output.h"
#include "output/flamegraph/graph.h"

/* The graph has neither lines nor a timeline, so its places are its functions. */
void flame_graph__write_svg(const struct flame_graph *graph, struct output *out);
