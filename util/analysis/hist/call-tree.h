/* The call tree below one row. It is built on request, and only as far as it will be shown. */
#pragma once

#include "analysis/hist/hist-table.h"
#include "model/profile/branch-history.h"

/* With --children each frame of a stack is a row with a graph, so text grows as depth squared. */
#define DEEPEST_GRAPH 512
/* In place of the middle of a deeper stack. */
#define FRAMES_LEFT_OUT NO_ID

/* A run of calls without a fork, and without a stack that ends part of the way. */
struct call_branch {
	const frame_id *first; /* read them with call_branch__frame() */
	u32 nr_steps;
	u32 first_note;		      /* in the tree's, if it has any */
	u32 first_child, nr_children; /* heaviest first */
	u64 total, self;	      /* periods; the total includes children that were left out */
	u64 total_samples, self_samples;
};

struct call_tree {
	VEC(struct call_branch) branches; /* the first is the root, which has no steps */
	VEC(struct branch_note) notes;	  /* one for each step, with --branch-history */
	struct arena shortened_stacks;
	u32_vec group_of_node; /* scratch */
};

/* Branches lighter than either limit are left out. */
struct call_tree_limits {
	u64 least_period;
	double least_share; /* of all that their parent calls */
	bool limits_depth;
};

/* After hists__index_chains(), on any thread. Replaces what @tree holds. */
void call_tree__build(struct call_tree *tree, const struct hists *hists, const struct hist_row *row,
		      struct call_tree_limits limits);
void call_tree__free(struct call_tree *tree);
/* The order of branches of equal weight. */
int graph_node__compare(const struct graph_node *a, const struct graph_node *b);

static inline frame_id call_branch__frame(const struct hists *hists,
					  const struct call_branch *branch, u32 step)
{
	return hists__is_caller_first(hists) ? *(branch->first - step) : branch->first[step];
}

/* The first node stands for the frames that are left out. */
static inline u32 hists__node_of(const struct hists *hists, frame_id frame)
{
	return unlikely(frame == FRAMES_LEFT_OUT) ? 0 : hists->steps.items[frame].node;
}

static inline const struct graph_node *call_branch__node(const struct hists *hists,
							 const struct call_branch *branch, u32 step)
{
	return &hists->nodes.items[hists__node_of(hists, call_branch__frame(hists, branch, step))];
}

static inline const struct call_branch *
call_tree__child(const struct call_tree *tree, const struct call_branch *parent, u32 index)
{
	return &tree->branches.items[parent->first_child + index];
}
