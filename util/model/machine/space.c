#include "model/machine/space.h"

struct address_space *space__new(void)
{
	return space__share(xcalloc(1, sizeof(struct address_space)));
}

static struct span_node *share_node(struct span_node *node)
{
	if (node)
		node->references++;
	return node;
}

static void release_node(struct span_node *node)
{
	if (!node || --node->references)
		return;
	release_node(node->lower);
	release_node(node->higher);
	free(node);
}

void space__release(struct address_space *space)
{
	if (!space || --space->references)
		return;
	release_node(space->root);
	free(space);
}

/* Its address is random enough, and out of a recording's reach. */
static struct span_node *new_node(u64 start, u64 end, const struct map *map)
{
	struct span_node *node = xmalloc(sizeof(*node));
	u64 mixed = ((uintptr_t)node ^ start) * 0x9e3779b97f4a7c15ULL;

	*node = (struct span_node){ .span = { start, end, map },
				    .priority = (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9ULL >> 32,
				    .references = 1 };
	return node;
}

/* Trades a reference for a node that may be changed. The next two take over references as well. */
static struct span_node *own_node(struct span_node *node)
{
	struct span_node *copy;

	if (node->references == 1)
		return node;
	copy = xmalloc(sizeof(*copy));
	*copy = (struct span_node){ node->span, share_node(node->lower), share_node(node->higher),
				    node->priority, 1 };
	node->references--;
	return copy;
}

/* Spans that start below @address go to @lower. */
static void split(struct span_node *node, u64 address, struct span_node **lower,
		  struct span_node **higher)
{
	while (node) {
		node = own_node(node);
		if (node->span.start < address) {
			*lower = node;
			lower = &node->higher;
			node = node->higher;
		} else {
			*higher = node;
			higher = &node->lower;
			node = node->lower;
		}
	}
	*lower = *higher = NULL;
}

static struct span_node *join(struct span_node *lower, struct span_node *higher)
{
	if (!lower || !higher)
		return lower ?: higher;
	if (lower->priority > higher->priority) {
		lower = own_node(lower);
		lower->higher = join(lower->higher, higher);
		return lower;
	}
	higher = own_node(higher);
	higher->lower = join(lower, higher->lower);
	return higher;
}

static struct address_space *own_space(struct address_space *space)
{
	struct address_space *copy;

	if (space->references == 1)
		return space;
	copy = space__new();
	copy->root = share_node(space->root);
	copy->version = space->version;
	space->references--;
	return copy;
}

void space__map(struct address_space **shared, u64 start, u64 end, const struct map *map,
		u64 *latest_version)
{
	struct span first = { start, end, NULL }, last = first;
	struct span_node *lower, *covered, *higher;
	bool changes_code = map__may_be_code(map);
	struct address_space *space;

	if (start >= end)
		return;
	space = *shared = own_space(*shared);
	space__for_each_in(span, space, start, end) {
		changes_code |= map__may_be_code(span->map);
		first = span->start < start ? *span : first;
		last = *span;
	}
	if (changes_code)
		space->version = ++*latest_version;
	split(space->root, first.start, &lower, &higher);
	split(higher, end, &covered, &higher);
	release_node(covered);
	if (first.start < start)
		lower = join(lower, new_node(first.start, start, first.map));
	if (map)
		lower = join(lower, new_node(start, end, map));
	if (last.end > end)
		lower = join(lower, new_node(end, last.end, last.map));
	space->root = join(lower, higher);
}

u64 space__end(const struct address_space *space)
{
	const struct span_node *node = space->root;

	while (node && node->higher)
		node = node->higher;
	return node ? node->span.end : 0;
}
