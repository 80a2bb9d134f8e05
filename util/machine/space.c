#include "machine/space.h"

struct address_space *space__new(void)
{
	return space__share(xcalloc(1, sizeof(struct address_space)));
}

struct address_space *space__share(struct address_space *space)
{
	space->references++;
	return space;
}

void space__release(struct address_space *space)
{
	if (!space || --space->references)
		return;
	vec_free(&space->spans);
	free(space);
}

static struct address_space *make_private(struct address_space *space)
{
	struct address_space *copy;

	if (space->references == 1)
		return space;
	copy = space__new();
	vec_for_each(span, &space->spans)
		vec_push(&copy->spans, *span);
	space->references--;
	return copy;
}

void space__map(struct address_space **shared, u64 start, u64 end, const struct map *map,
		u32 version)
{
	struct address_space *space;
	struct span replacement[3];
	size_t first, after, count = 0;
	struct span *spans;

	if (start >= end)
		return;
	space = *shared = make_private(*shared);
	space->version = version;
	vec_reserve(&space->spans, 2);
	spans = space->spans.items;
	first = space__search(space, start);
	for (after = first; after < space->spans.len && spans[after].start < end;)
		after++;

	if (first < after && spans[first].start < start)
		replacement[count++] = (struct span){ spans[first].start, start, spans[first].map };
	if (map)
		replacement[count++] = (struct span){ start, end, map };
	if (first < after && spans[after - 1].end > end)
		replacement[count++] =
			(struct span){ end, spans[after - 1].end, spans[after - 1].map };
	memmove(spans + first + count, spans + after, (space->spans.len - after) * sizeof(*spans));
	memcpy(spans + first, replacement, count * sizeof(*spans));
	space->spans.len += count - (after - first);
}
