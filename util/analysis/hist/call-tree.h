/* The call tree below one row. It is built on request, and only as far as it will be shown. */
#pragma once

#include "analysis/hist/hists.h"

/* A run of calls without a fork, and without a stack that ends part of the way. */
struct call_branch {
	const u32 *steps; /* read them with call_branch__node() */
	u32 nr_steps;
	u32 first_child, nr_children; /* heaviest first */
	u64 total, self;	      /* periods; the total includes children that were left out */
	u64 total_samples, self_samples;
};

struct call_tree {
	VEC(struct call_branch) branches; /* the first is the root, which has no steps */
};

/* Branches lighter than either limit are left out. */
struct call_tree_limits {
	u64 least_period;
	double least_share; /* of all that their parent calls */
};

/* Prepares for the trees of the table's rows that weigh at least @least_weight. Others have empty
 * trees. */
void hists__index_chains(struct hists *hists, const struct hist_table *table, u64 least_weight);
/* Replaces what @tree holds. */
void call_tree__build(struct call_tree *tree, struct hists *hists, const struct hist_row *row,
		      struct call_tree_limits limits);
void call_tree__free(struct call_tree *tree);
/* The order of branches of equal weight. */
int graph_node__compare(const struct graph_node *a, const struct graph_node *b);

static inline const struct graph_node *
call_branch__node(const struct hists *hists, const struct call_branch *branch, u32 index)
{
	return &hists->nodes.items[hists->steps.items[branch->steps[index]].node];
}

static inline const struct call_branch *
call_tree__child(const struct call_tree *tree, const struct call_branch *parent, u32 index)
{
	return &tree->branches.items[parent->first_child + index];
}
