#include "model/machine/space.h"

#define CHUNK_BITS 16
#define MOST_CHUNKS_CHECKED 64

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

static u8 hole_bit(u64 chunk)
{
	return (u8)(chunk * 0x9e3779b97f4a7c15ULL >> 56);
}

void space__note_hole(struct address_space *space, u64 address)
{
	u8 bit = hole_bit(address >> CHUNK_BITS);

	space->holes_seen[bit / 64] |= 1ULL << bit % 64;
}

bool space__is_affected(const struct address_space *space, u64 start, u64 end)
{
	size_t next = space__search(space, start);

	/* All empty spaces have one version. */
	if (space->references > 1 || !space->version ||
	    (end - start) >> CHUNK_BITS > MOST_CHUNKS_CHECKED ||
	    (next < space->spans.len && space->spans.items[next].start < end))
		return true;
	for (u64 chunk = start >> CHUNK_BITS; chunk <= end >> CHUNK_BITS; chunk++) {
		if (space->holes_seen[hole_bit(chunk) / 64] >> hole_bit(chunk) % 64 & 1)
			return true;
	}
	return false;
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
	if (version != space->version)
		memset(space->holes_seen, 0, sizeof(space->holes_seen));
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
