#include "output/flamegraph/reduce.h"

#include "output/flamegraph/costs.h"

#define DEFAULT_MOST_DETAIL 1500000
#define GROWTH_OF_SHARE 4
/* Two pixels of a wide window. Rather than merge more, the page stays above its limit. */
#define MOST_MERGED_SHARE 0.001

struct reduction {
	struct flame_graph *graph;
	size_t limit;
	struct flame_path *paths;
	u32 merged_place; /* or NO_ID */
};

/* What is to stay of each path. */
struct pruning {
	double least_share;
	u32 *depths;	     /* by path: how many of its outer calls have that share */
	double *self_shares; /* by function */
};

/* Bundles can thin out the samples of a stack, but not below one. */
static bool is_too_large(const struct reduction *reduction)
{
	const struct flame_graph *graph = reduction->graph;
	size_t calls = 0,
	       most_kinds = graph->timeline.length ? reduction->limit / 2 : reduction->limit;

	for (size_t i = 0; i < intern__count(&graph->stacks); i++)
		calls += reduction->paths[i].depth - reduction->paths[i].shared;
	return calls > reduction->limit || (graph->costs.len > reduction->limit &&
					    flame_costs__count_kinds(graph) > most_kinds);
}

/*
 * For each path, the sum of the shares of all before it. A stack's share adds those of each event's
 * cost and samples, since either can make it seen: waits dwarf the cost of code that runs.
 */
static double *running_shares(const struct reduction *reduction)
{
	const struct flame_graph *graph = reduction->graph;
	size_t count = intern__count(&graph->stacks);
	autofree struct flame_cost *totals =
		xcalloc(FLAME_SIDES * graph->events.len, sizeof(*totals));
	autofree double *shares = xcalloc(count, sizeof(double));
	double *running = xcalloc(count + 1, sizeof(double));

	vec_for_each(cost, &graph->costs) {
		totals[cost->event * FLAME_SIDES + cost->side].period += cost->period;
		totals[cost->event * FLAME_SIDES + cost->side].samples += cost->samples;
	}
	vec_for_each(cost, &graph->costs) {
		const struct flame_cost *total = &totals[cost->event * FLAME_SIDES + cost->side];

		shares[cost->stack] += MAX((double)cost->period / (double)MAX(total->period, 1),
					   (double)cost->samples / (double)total->samples);
	}
	for (size_t i = 0; i < count; i++)
		running[i + 1] = running[i] + shares[reduction->paths[i].stack];
	return running;
}

static struct pruning plan_pruning(const struct reduction *reduction, double least_share)
{
	struct subtree {
		size_t first, end;
		u32 depth;
	};
	const struct flame_path *paths = reduction->paths;
	size_t count = intern__count(&reduction->graph->stacks);
	autofree double *running = running_shares(reduction);
	autovec VEC(struct subtree) pending = { 0 };
	u32 *depths = xcalloc(count, sizeof(u32));
	double *self_shares = xcalloc(reduction->graph->functions.len, sizeof(double));

	for (size_t i = 0; i < count; i++) {
		u32 place = flame_path__at(&paths[i], paths[i].depth - 1 - paths[i].past_self);

		self_shares[reduction->graph->places.items[place].function] +=
			running[i + 1] - running[i];
	}
	vec_push(&pending, { 0, count, 0 });
	while (pending.len) {
		struct subtree parent = pending.items[--pending.len];

		for (size_t first = parent.first, end; first < parent.end; first = end) {
			for (end = first;
			     end == first || (end < parent.end && paths[end].shared > parent.depth);
			     end++)
				depths[end] = parent.depth;
			if (paths[first].depth > parent.depth &&
			    running[end] - running[first] >= least_share)
				vec_push(&pending, { first, end, parent.depth + 1 });
		}
	}
	return (struct pruning){ least_share, depths, self_shares };
}

static void pruning__free(struct pruning *pruning)
{
	free(pruning->depths);
	free(pruning->self_shares);
}

static u32 merged_place(struct reduction *reduction)
{
	struct flame_graph *graph = reduction->graph;
	u32 function = (u32)graph->functions.len;

	if (reduction->merged_place == NO_ID) {
		reduction->merged_place = (u32)graph->places.len;
		vec_push(&graph->places, { function, NO_ID, 0 });
		vec_push(&graph->functions,
			 { xstrdup("[merged]"), xstrdup("[merged]"), "", FLAME_MERGED, function });
	}
	return reduction->merged_place;
}

/*
 * The path without its callers' lines, and with one frame in place of the calls that are too small.
 * The function that has the Self cost stays unless it is too small in the whole profile, and a
 * wait's state always does.
 */
static void prune_path(struct reduction *reduction, const struct pruning *pruning, size_t index,
		       u32_vec *frames)
{
	const struct flame_graph *graph = reduction->graph;
	const struct flame_path *path = &reduction->paths[index];
	u32 self = path->depth - 1 - path->past_self;
	u32 kept = pruning ? MIN(pruning->depths[index], self) : self;
	u32 function = graph->places.items[path->first[self]].function;
	u32 leaf = graph->places.items[path->first[path->depth - 1]].function;
	bool keeps_self = !pruning || pruning->self_shares[function] >= pruning->least_share ||
			  pruning->depths[index] > self;
	u32 tail = keeps_self ? path->past_self + 1 :
				flame_kind__is_wait(graph->functions.items[leaf].kind);

	frames->len = 0;
	for (u32 depth = 0; depth < kept; depth++) {
		const struct flame_place *place = &graph->places.items[path->first[depth]];

		vec_push(frames, place->line ? place->function : path->first[depth]);
	}
	if ((kept < self || !keeps_self) && !(kept && vec_last(frames) == reduction->merged_place))
		vec_push(frames, merged_place(reduction));
	vec_append(frames, path->first + path->depth - tail, tail);
	vec_push(frames, tail - keeps_self);
}

/* Without a pruning, only the callers' lines go. */
static void rewrite_stacks(struct reduction *reduction, const struct pruning *pruning)
{
	struct flame_graph *graph = reduction->graph;
	size_t count = intern__count(&graph->stacks);
	autofree u32 *new_ids = xcalloc(count, sizeof(u32));
	struct intern_table stacks = { .trusts_hash = true };
	autovec u32_vec frames = { 0 };

	for (size_t i = 0; i < count; i++) {
		prune_path(reduction, pruning, i, &frames);
		new_ids[reduction->paths[i].stack] =
			intern__add(&stacks, frames.items, frames.len * sizeof(u32));
	}
	intern__free(&graph->stacks);
	graph->stacks = stacks;
	vec_for_each(cost, &graph->costs)
		cost->stack = new_ids[cost->stack];
	free(reduction->paths);
	reduction->paths = flame_graph__sorted_paths(graph, false);
}

static void merge_small_calls(struct reduction *reduction)
{
	struct flame_graph *graph = reduction->graph;
	double share = 1 / (double)MAX(reduction->limit, 1 / MOST_MERGED_SHARE * GROWTH_OF_SHARE);

	if (graph->files.len && is_too_large(reduction)) {
		rewrite_stacks(reduction, NULL);
		vec_push(&graph->notes, xstrdup("to keep the page small, it lacks the lines that "
						"calls were made from"));
	}
	while (share < MOST_MERGED_SHARE && is_too_large(reduction)) {
		__cleanup(pruning__free) struct pruning pruning = plan_pruning(
			reduction, share = MIN(share * GROWTH_OF_SHARE, MOST_MERGED_SHARE));

		rewrite_stacks(reduction, &pruning);
	}
	if (reduction->merged_place != NO_ID)
		vec_push(
			&graph->notes,
			xasprintf(
				"to keep the page small, calls with under %.2g%% each are one "
				"frame, "
				"[merged]: a Self above that is exact, and a Total can be too low. "
				"Narrow it with --time or --pid, or raise --max-detail",
				100 * share));
}

struct flame_path *flame_graph__reduce(struct flame_graph *graph)
{
	struct reduction reduction = { graph, graph->request->most_detail ?: DEFAULT_MOST_DETAIL,
				       flame_graph__sorted_paths(graph, false), NO_ID };

	merge_small_calls(&reduction);
	flame_costs__settle(graph, reduction.limit);
	if (graph->timeline.bundle)
		vec_push(&graph->notes,
			 xasprintf("to keep the page small, up to %llu samples of a stack share "
				   "one time, so "
				   "the figures of a range are estimates; --time gives exact ones",
				   graph->timeline.bundle));
	return reduction.paths;
}
