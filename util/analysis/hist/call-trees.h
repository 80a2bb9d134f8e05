/* The call trees of a table's rows, built on the other threads ahead of their use. */
#pragma once

#include "analysis/hist/call-tree.h"
#include "base/pool.h"

struct tree_job {
	struct job job;
	const struct call_trees *trees;
	const struct hist_row *row;
	struct call_tree tree;
};

struct call_trees {
	const struct hists *hists;
	struct call_tree_limits limits;

	/* Private. */
	VEC(const struct hist_row *) expected;
	VEC(struct tree_job) jobs; /* a ring */
	size_t nr_started, nr_taken, nr_chains;
	struct pool *pool;
};

/* It must not move. Rows that weigh less than the least period of a branch have no tree. */
void call_trees__init(struct call_trees *trees, struct hists *hists, const struct hist_table *table,
		      struct call_tree_limits limits);
/* Announces a row that will be asked for, in this order. It is optional for the next one. */
void call_trees__expect(struct call_trees *trees, const struct hist_row *row);
/* It lasts until the next call; NULL if the row has none. */
const struct call_tree *call_trees__take(struct call_trees *trees, const struct hist_row *row);
void call_trees__free(struct call_trees *trees);
