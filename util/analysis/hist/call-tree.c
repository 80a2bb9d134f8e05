#include "analysis/hist/call-tree.h"

#include <math.h>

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
	const struct hists *hists;
	ptrdiff_t direction; /* of the graph, in a stack */
	struct call_tree_limits limits;
	struct chain *spare;
	u32 *group_of_node; /* NO_ID between uses */
};

static inline u32 node_at(const struct builder *builder, const struct chain *chain, u32 ahead)
{
	return hists__node_of(builder->hists, chain->next[builder->direction * ahead]);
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
			prefetch(chains[i + CHAINS_AHEAD].next);
		chains[i].left -= steps;
		chains[i].next += chains[i].left ? builder->direction * steps : 0;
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
			prefetch(chains[i + CHAINS_AHEAD].next);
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
		struct call_branch child = { .first = chains[group->start].next,
					     .total = group->period,
					     .total_samples = group->samples };

		child.nr_steps = pass_shared_steps(builder, chains + group->start, group->count);
		vec_push(&tree->branches, child);
	}
	vec_for_each(group, &groups)
		grow_branch(builder, first_child++, chains + group->start, group->count);
}

/* How many frames of the stack come before the row's own in the graph. */
static u32 find_start(const struct builder *builder, const struct hist_row *row,
		      const struct profile_sample *sample, const frame_id *first)
{
	u32 start = 0;

	if (builder->hists->sampled_sites.items[sample->leaf] == row->site)
		return 0;
	while (builder->hists->steps.items[first[builder->direction * start]].site != row->site)
		start++;
	return start;
}

/* Keeps both ends of the stack. A row that lies between them has only the marker for a graph. */
static void shorten(const struct builder *builder, struct chain *chain, u32 depth)
{
	const u32 half = DEEPEST_GRAPH / 2, start = depth - chain->left;
	u32 head = start < half ? half - start : 0, count = head ? head + 1 + half : 1;
	frame_id *kept = arena__alloc(&builder->tree->shortened_stacks, count * sizeof(*kept));

	kept += builder->direction < 0 ? count - 1 : 0;
	for (u32 i = 0; i < count; i++) {
		u32 step = i < head ? i : chain->left - (count - i);

		kept[builder->direction * i] =
			i == head ? FRAMES_LEFT_OUT : chain->next[builder->direction * step];
	}
	chain->next = kept;
	chain->left = count;
}

static struct chain chain_of(const struct builder *builder, const struct hist_row *row,
			     const struct profile_sample *sample)
{
	struct chain chain = { .node = NO_ID, .period = sample->period, .samples = sample->count };
	u32 depth, start;

	chain.next = profile__stack(builder->hists->profile, sample->stack, &depth);
	if (!depth)
		return chain;
	chain.next += builder->direction < 0 ? depth - 1 : 0;
	start = find_start(builder, row, sample, chain.next);
	chain.next += builder->direction * start;
	chain.left = depth - start;
	if (unlikely(depth > DEEPEST_GRAPH && chain.left > DEEPEST_GRAPH / 2) &&
	    builder->limits.limits_depth)
		shorten(builder, &chain, depth);
	chain.node = node_at(builder, &chain, 0);
	return chain;
}

/* NULL if the next node was too light to be kept. */
static const struct call_branch *find_child(const struct builder *builder,
					    const struct call_branch *parent,
					    const struct chain *chain)
{
	for (u32 i = 0; chain->left && i < parent->nr_children; i++) {
		const struct call_branch *child = call_tree__child(builder->tree, parent, i);

		if (hists__node_of(builder->hists, *child->first) == chain->node)
			return child;
	}
	return NULL;
}

/* Follows the sample's stack down the tree. A branch history has no Children, so all of it is
 * there. */
static void add_branch_notes(const struct builder *builder, const struct hist_row *row,
			     const struct profile_sample *sample)
{
	const struct profile *profile = builder->hists->profile;
	u32 id = (u32)profile__label(profile, sample->labels, label__branch_notes);
	const struct call_branch *branch = builder->tree->branches.items;
	struct chain chain = chain_of(builder, row, sample);
	const u32 depth = chain.left;
	size_t nr_notes;

	if (id == NO_ID)
		return;
	nr_notes = MIN(intern__size(&profile->bytes, id) / sizeof(struct branch_note),
		       DEEPEST_GRAPH / 2);
	while ((branch = find_child(builder, branch, &chain))) {
		const struct branch_note *notes = intern__bytes(&profile->bytes, id);

		for (u32 step = 0; step < branch->nr_steps; step++) {
			u32 left = chain.left - step;
			u32 from_leaf = builder->direction < 0 ? left - 1 : depth - left;

			if (from_leaf < nr_notes)
				branch_note__add(
					&builder->tree->notes.items[branch->first_note + step],
					&notes[from_leaf], sample->count);
		}
		advance(builder, &chain, 1, branch->nr_steps);
	}
}

static void sum_branch_notes(const struct builder *builder, const struct hist_row *row)
{
	struct call_tree *tree = builder->tree;

	tree->notes.len = 0;
	vec_for_each(branch, &tree->branches) {
		branch->first_note = (u32)tree->notes.len;
		vec_extend_to(&tree->notes, tree->notes.len + branch->nr_steps, 0);
	}
	for (u32 i = 0; i < row->nr_uses; i++)
		add_branch_notes(builder, row,
				 &builder->hists->profile->samples.items[row->uses[i]]);
}

void call_tree__build(struct call_tree *tree, const struct hists *hists, const struct hist_row *row,
		      struct call_tree_limits limits)
{
	const struct profile *profile = hists->profile;
	const struct profile_sample *samples = profile->samples.items;
	size_t count = row->uses ? row->nr_uses : 0;
	autofree struct chain *chains = xreallocarray(NULL, 2 * count, sizeof(*chains));
	struct builder builder = { tree, hists, hists__is_caller_first(hists) ? -1 : 1, limits,
				   .spare = chains + count };
	struct call_branch root = { 0 };

	arena__reset(&tree->shortened_stacks);
	for (size_t i = 0; i < count; i++) {
		if (i + 3UL * CHAINS_AHEAD < count) {
			prefetch(&samples[row->uses[i + 3UL * CHAINS_AHEAD]]);
			prefetch(&profile->stacks.entries
					  .items[samples[row->uses[i + 2UL * CHAINS_AHEAD]].stack]);
			prefetch(intern__bytes(&profile->stacks,
					       samples[row->uses[i + CHAINS_AHEAD]].stack));
		}
		chains[i] = chain_of(&builder, row, &samples[row->uses[i]]);
		root.total += chains[i].period;
		root.total_samples += chains[i].samples;
	}
	tree->branches.len = 0;
	vec_push(&tree->branches, root);
	vec_extend_to(&tree->group_of_node, count ? hists->nodes.len : 0, 0xff);
	builder.group_of_node = tree->group_of_node.items;
	if (count)
		grow_branch(&builder, 0, chains, count);
	if (count && hists->options->graph.with_branch_notes)
		sum_branch_notes(&builder, row);
}

void call_tree__free(struct call_tree *tree)
{
	vec_free(&tree->branches);
	vec_free(&tree->notes);
	arena__free(&tree->shortened_stacks);
	vec_free(&tree->group_of_node);
}
