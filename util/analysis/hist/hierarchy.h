/* A table's rows as a tree, with one level for each sort key or braced set of keys. */
#pragma once

#include "analysis/hist/hists.h"

struct hierarchy_node {
	/* At the last level, the table's own row. Above it, the sum of the rows below. */
	const struct hist_row *row;
	struct hierarchy_node *children; /* in output order */
	u32 nr_children;
};

/* Returns the root, which has no row. The tree lives as long as @hists. */
struct hierarchy_node hierarchy__build(struct hists *hists, const struct hist_table *table);
