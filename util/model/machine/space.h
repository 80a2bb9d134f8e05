/*
 * An address space: which file lies at each address. A forked process shares its parent's until one
 * of them maps something. Caches of what lies at an address use the version as their key.
 */
#pragma once

#include "binary/symbol/dso.h"

/* Maps are interned: equal ones are one object, which lives until machine__sweep() finds no use
 * of it. */
struct map {
	u64 start, end;
	u64 offset_at_start; /* the DSO's own address of @start */
	struct dso *dso;
	u32 id;
};

/* What later maps have left of a map. */
struct span {
	u64 start, end;
	const struct map *map;
};

struct address_space {
	VEC(struct span) spans; /* sorted, and without overlaps */
	u32 version;
	u32 references;
	u64 holes_seen[4]; /* a bit for each hashed chunk where this version was found to be empty
			    */
};

static inline u64 map__dso_address(const struct map *map, u64 ip)
{
	return ip - map->start + map->offset_at_start;
}

struct address_space *space__new(void);
struct address_space *space__share(struct address_space *space);
void space__release(struct address_space *space);
/* Maps over the range, or with a NULL @map unmaps it. Replaces *@space with a copy if it is shared.
 */
void space__map(struct address_space **space, u64 start, u64 end, const struct map *map,
		u32 version);

/* For a cache that is about to remember that nothing lies at the address. */
void space__note_hole(struct address_space *space, u64 address);
/* Whether mapping the range could make anything wrong that is cached under the version. */
bool space__is_affected(const struct address_space *space, u64 start, u64 end);

/* The index of the first span that ends after @address. */
static inline size_t space__search(const struct address_space *space, u64 address)
{
	const struct span *spans = space->spans.items;
	size_t low = 0, count = space->spans.len;

	/* Without branches, which samples from all over would mispredict. */
	for (; count > 1; count -= count / 2)
		low += spans[low + count / 2 - 1].end <= address ? count / 2 : 0;
	return low + (count && spans[low].end <= address);
}

/* Of the highest mapping; or 0. */
static inline u64 space__end(const struct address_space *space)
{
	return space->spans.len ? vec_last(&space->spans).end : 0;
}

static inline const struct span *space__find(const struct address_space *space, u64 address)
{
	size_t index = space__search(space, address);

	return index < space->spans.len && space->spans.items[index].start <= address ?
		       &space->spans.items[index] :
		       NULL;
}
