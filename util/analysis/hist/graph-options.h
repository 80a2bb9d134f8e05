/* The argument of report's -g. */
#pragma once

#include "cli/options.h"

enum graph_style {
	GRAPH_ABSOLUTE,
	GRAPH_FRACTAL,
	GRAPH_FLAT,
	GRAPH_FOLDED,
	GRAPH_NONE
};
enum graph_order {
	GRAPH_ORDER_UNSET,
	GRAPH_CALLER_FIRST,
	GRAPH_CALLEE_FIRST
};
enum graph_key {
	GRAPH_BY_FUNCTION,
	GRAPH_BY_ADDRESS,
	GRAPH_BY_SOURCE_LINE
};
enum graph_value {
	GRAPH_PERCENT,
	GRAPH_PERIOD,
	GRAPH_COUNT
};

struct graph_options {
	enum graph_style style;
	enum graph_order order;
	enum graph_key key;
	enum graph_value value;
	double threshold;	/* in percent */
	u32 print_limit;	/* branches at each fork; 0 for all */
	bool with_branches;	/* stacks start with the branches that led to the sample */
	bool with_branch_notes; /* and tell how those went */
	bool given;
};

#define GRAPH_DEFAULT_THRESHOLD 0.5

/* An option callback for a struct graph_options. The words may come in any order. */
struct error *option_call_graph(void *options, const char *argument);
