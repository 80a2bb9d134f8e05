#include "analysis/hist/call-tree.h"

#include <math.h>

#include "analysis/hist/internal.h"

#define CHAINS_AHEAD 16

/* What is left of a stack. It carries what each level needs, since stacks lie all over memory. */
struct chain {
	const u32 *next;
	u32 left;
	u32 node; /* of the next step, if any is left */
	u64 period, samples;
};

/* The chains that go on to one node. */
struct chain_group {
	const struct graph_node *node;
	u64 period, samples;
	u32 start, count;
};

typedef VEC(struct chain_group) group_list;

struct builder {
	struct call_tree *tree;
	struct hists *hists;
	struct call_tree_limits limits;
	struct chain *spare;
	u32 *group_of_node; /* NO_ID between uses */
};

static inline u32 node_at(const struct builder *builder, const struct chain *chain, u32 ahead)
{
	return builder->hists->steps.items[chain->next[ahead]].node;
}

int graph_node__compare(const struct graph_node *a, const struct graph_node *b)
{
	if (a->dso_rank != b->dso_rank)
		return COMPARE(b->dso_rank, a->dso_rank);
	return a->address != b->address ? COMPARE(b->address, a->address) :
					  strcmp(a->label, b->label);
}

static int compare_groups(const void *left, const void *right)
{
	const struct chain_group *a = left, *b = right;

	return a->period != b->period ? COMPARE(b->period, a->period) :
					graph_node__compare(a->node, b->node);
}

/* Sums the chains by their next node; those that end here are the branch's own. */
static void form_groups(struct builder *builder, struct call_branch *branch,
			const struct chain *chains, size_t count, group_list *groups)
{
	for (size_t i = 0; i < count; i++) {
		const struct chain *chain = &chains[i];
		struct chain_group *group;
		u32 node = chain->node;

		if (!chain->left) {
			branch->self += chain->period;
			branch->self_samples += chain->samples;
			continue;
		}
		if (builder->group_of_node[node] == NO_ID) {
			builder->group_of_node[node] = (u32)groups->len;
			vec_push(groups, { .node = &builder->hists->nodes.items[node] });
		}
		group = &groups->items[builder->group_of_node[node]];
		group->period += chain->period;
		group->samples += chain->samples;
		group->count++;
	}
}

static u32 *group_slot(const struct builder *builder, const struct chain_group *group)
{
	return &builder->group_of_node[group->node - builder->hists->nodes.items];
}

/* Keeps the groups that are heavy enough, heaviest first, and moves the chains of each together. */
static void keep_heavy_groups(struct builder *builder, struct chain *chains, size_t count,
			      group_list *groups)
{
	u64 called = 0, least;
	u32 kept = 0, placed = 0;

	vec_for_each(group, groups)
		called += group->period;
	least = MAX(builder->limits.least_period,
		    (u64)ceil((double)called * builder->limits.least_share));
	vec_for_each(group, groups) {
		*group_slot(builder, group) = NO_ID;
		if (group->period >= least)
			groups->items[kept++] = *group;
	}
	groups->len = kept;
	vec_sort(groups, compare_groups);
	vec_for_each(group, groups) {
		*group_slot(builder, group) = group->start = placed;
		placed += group->count;
	}
	for (size_t i = 0; i < count && placed; i++) {
		u32 *position = chains[i].left ? &builder->group_of_node[chains[i].node] : NULL;

		if (position && *position != NO_ID)
			builder->spare[(*position)++] = chains[i];
	}
	memcpy(chains, builder->spare, placed * sizeof(*chains));
	vec_for_each(group, groups)
		*group_slot(builder, group) = NO_ID;
}

static void advance(const struct builder *builder, struct chain *chains, size_t count, u32 steps)
{
	for (size_t i = 0; i < count; i++) {
		if (i + CHAINS_AHEAD < count)
			prefetch(chains[i + CHAINS_AHEAD].next + steps);
		chains[i].next += steps;
		chains[i].left -= steps;
		chains[i].node = chains[i].left ? node_at(builder, &chains[i], 0) : NO_ID;
	}
}

/* Moves all the chains past the steps that they share, and returns how many those are. */
static u32 pass_shared_steps(const struct builder *builder, struct chain *chains, size_t count)
{
	u32 shared = chains[0].left;

	for (size_t i = 1; i < count && shared > 1; i++) {
		u32 most = MIN(shared, chains[i].left);

		if (i + CHAINS_AHEAD < count)
			prefetch(chains[i + CHAINS_AHEAD].next + 1);
		for (shared = 1; shared < most && node_at(builder, &chains[i], shared) ==
							  node_at(builder, &chains[0], shared);)
			shared++;
	}
	advance(builder, chains, count, shared);
	return shared;
}

static void grow_branch(struct builder *builder, u32 index, struct chain *chains, size_t count)
{
	struct call_tree *tree = builder->tree;
	u32 first_child = (u32)tree->branches.len;
	autovec group_list groups = { 0 };

	form_groups(builder, &tree->branches.items[index], chains, count, &groups);
	keep_heavy_groups(builder, chains, count, &groups);
	tree->branches.items[index].first_child = first_child;
	tree->branches.items[index].nr_children = (u32)groups.len;
	vec_for_each(group, &groups) {
		struct call_branch child = { .steps = chains[group->start].next,
					     .total = group->period,
					     .total_samples = group->samples };

		child.nr_steps = pass_shared_steps(builder, chains + group->start, group->count);
		vec_push(&tree->branches, child);
	}
	vec_for_each(group, &groups)
		grow_branch(builder, first_child++, chains + group->start, group->count);
}

void call_tree__build(struct call_tree *tree, struct hists *hists, const struct hist_row *row,
		      struct call_tree_limits limits)
{
	u32_vec *group_of_node = &hists->attribution->group_of_node;
	size_t count = row->uses ? row->nr_uses : 0;
	struct call_branch root = { 0 };
	struct builder builder = { tree, hists, limits, NULL, NULL };
	struct chain *chains;

	tree->branches.len = 0;
	vec_push(&tree->branches, root);
	if (!count)
		return;
	vec_reserve(&hists->attribution->chains, 2 * count);
	chains = hists->attribution->chains.items;
	for (size_t i = 0; i < count; i++) {
		const struct chain_use *use = &row->uses[i];
		const struct tally *tally = &hists->tallies.items[use->tally];
		size_t length;
		const u32 *steps = hists__path_steps(hists, tally->chain, &length);

		chains[i] = (struct chain){ steps + use->first_step, (u32)length - use->first_step,
					    NO_ID, tally->period, tally->samples };
		root.total += tally->period;
		root.total_samples += tally->samples;
	}
	tree->branches.items[0] = root;
	vec_extend_to(group_of_node, hists->nodes.len, 0xff);
	builder.spare = chains + count;
	builder.group_of_node = group_of_node->items;
	advance(&builder, chains, count, 0);
	grow_branch(&builder, 0, chains, count);
}

void call_tree__free(struct call_tree *tree)
{
	vec_free(&tree->branches);
}
