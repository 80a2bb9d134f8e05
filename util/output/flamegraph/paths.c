#include "output/flamegraph/paths.h"

static u32 shared_depth(const struct flame_path *a, const struct flame_path *b)
{
	u32 depth = 0;

	while (depth < MIN(a->depth, b->depth) &&
	       flame_path__at(a, depth) == flame_path__at(b, depth))
		depth++;
	return depth;
}

static int compare_paths(const void *left, const void *right)
{
	const struct flame_path *a = left, *b = right;
	u32 depth = shared_depth(a, b);

	if (depth == MIN(a->depth, b->depth))
		return COMPARE(a->depth, b->depth) ?: COMPARE(a->past_self, b->past_self);
	return COMPARE(flame_path__at(a, depth), flame_path__at(b, depth));
}

struct flame_path *flame_graph__sorted_paths(const struct flame_graph *graph, bool inverted)
{
	size_t count = intern__count(&graph->stacks);
	struct flame_path *paths = xcalloc(count, sizeof(*paths));

	for (u32 stack = 0; stack < count; stack++) {
		const u32 *root = intern__bytes(&graph->stacks, stack);
		u32 depth = (u32)(intern__size(&graph->stacks, stack) / sizeof(u32)) - 1;

		paths[stack] = (struct flame_path){ inverted ? root + depth - 1 : root,
						    inverted ? -1 : 1,
						    depth,
						    stack,
						    root[depth],
						    0 };
	}
	qsort(paths, count, sizeof(*paths), compare_paths);
	for (size_t i = 1; i < count; i++)
		paths[i].shared = shared_depth(&paths[i - 1], &paths[i]);
	return paths;
}
