#include "output/flamegraph/costs.h"

#include "base/hash.h"

/* A wait keeps its own time if it lasts one such part for each sample that a bundle may hold. */
#define PARTS_OF_A_TIMELINE 100000

int flame_costs__compare_tracks(const struct flame_cost *a, const struct flame_cost *b)
{
	return COMPARE(a->side, b->side)	     ?:
		       COMPARE(a->event, b->event)   ?:
		       COMPARE(a->thread, b->thread) ?:
						       COMPARE(a->is_summed, b->is_summed);
}

static int compare_kinds(const struct flame_cost *a, const struct flame_cost *b)
{
	return flame_costs__compare_tracks(a, b) ?: COMPARE(a->stack, b->stack);
}

static int compare_by_kind(const void *left, const void *right)
{
	const struct flame_cost *a = left, *b = right;

	return compare_kinds(a, b) ?: COMPARE(a->time, b->time) ?: COMPARE(a->period, b->period);
}

static int compare_by_time(const void *left, const void *right)
{
	const struct flame_cost *a = left, *b = right;

	return flame_costs__compare_tracks(a, b) ?:
		       COMPARE(a->time, b->time) ?:
						   compare_by_kind(a, b);
}

size_t flame_costs__count_kinds(const struct flame_graph *graph)
{
	__cleanup(hashmap__free) struct hashmap kinds = { 0 };

	vec_for_each(cost, &graph->costs)
		hashmap__put(&kinds, pack_ids(cost->thread, cost->stack),
			     cost->event * FLAME_SIDES + cost->side, 0);
	return kinds.len;
}

/* The costs are sorted by kind. */
static size_t bundle_end(const struct flame_graph *graph, size_t first, u64 size)
{
	const struct flame_cost *costs = graph->costs.items;
	u64 longest_wait =
		graph->timeline.length / PARTS_OF_A_TIMELINE * MIN(size, PARTS_OF_A_TIMELINE);
	size_t end = first;

	while (end < graph->costs.len && end - first < size &&
	       !compare_kinds(&costs[first], &costs[end]) &&
	       !(costs[end].is_span && MAX(costs[end].period, costs[end].window) > longest_wait))
		end++;
	return MAX(end, first + 1);
}

static size_t count_bundles(const struct flame_graph *graph, u64 size)
{
	size_t count = 0;

	for (size_t first = 0; first < graph->costs.len; first = bundle_end(graph, first, size))
		count++;
	return count;
}

/* Its time is that of a member, drawn by weight. A fixed one would shift costs along the timeline.
 */
static struct flame_cost bundle_of(const struct flame_cost *members, size_t count)
{
	struct flame_cost bundle = members[0];
	u64 lot;

	for (size_t i = 1; i < count; i++) {
		bundle.period += members[i].period;
		bundle.samples += members[i].samples;
		bundle.is_span = false;
	}
	lot = hash_bytes(&bundle.time, sizeof(bundle.time)) % MAX(bundle.period, 1);
	for (size_t i = 0; i + 1 < count && lot >= members[i].period; i++) {
		lot -= members[i].period;
		bundle.time = members[i + 1].time;
	}
	return bundle;
}

static void make_bundles(struct flame_graph *graph, u64 size)
{
	size_t kept = 0;

	for (size_t first = 0, end; first < graph->costs.len; first = end) {
		end = bundle_end(graph, first, size);
		graph->costs.items[kept++] = bundle_of(&graph->costs.items[first], end - first);
	}
	graph->costs.len = kept;
}

void flame_costs__settle(struct flame_graph *graph, size_t limit)
{
	u64 size = 2;

	if (!graph->timeline.length) {
		vec_sort(&graph->costs, compare_by_kind);
		make_bundles(graph, UINT64_MAX);
		return;
	}
	if (graph->costs.len > limit) {
		vec_sort(&graph->costs, compare_by_kind);
		/* Where there are too many kinds, ever larger bundles would gain little. */
		limit = MAX(limit, count_bundles(graph, graph->costs.len) * 3 / 2);
	}
	if (graph->costs.len > limit) {
		while (count_bundles(graph, size) > limit && size < graph->costs.len)
			size *= 2;
		make_bundles(graph, graph->timeline.bundle = size);
	}
	vec_sort(&graph->costs, compare_by_time);
}
