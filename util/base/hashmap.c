#include "base/hashmap.h"

#include "base/memory.h"

#define SMALLEST_CAPACITY 16

static inline bool is_crowded(size_t len, size_t mask)
{
	return len * 8 >= mask * 5;
}

/* @capacity is a power of two. */
static void resize(struct hashmap *map, size_t capacity)
{
	struct hashmap old = *map;

	/* Not calloc: reading its untouched pages and then writing them would fault each twice. */
	map->slots = xmalloc_table(capacity * sizeof(*map->slots));
	memset(map->slots, 0, capacity * sizeof(*map->slots));
	map->mask = capacity - 1;
	for (size_t i = 0; old.slots && i <= old.mask; i++) {
		if (old.slots[i].id_plus_one)
			*hashmap__probe(map, old.slots[i].key, old.slots[i].scope) = old.slots[i];
	}
	free(old.slots);
}

void hashmap__reserve(struct hashmap *map, size_t extra)
{
	size_t capacity = SMALLEST_CAPACITY;

	while (is_crowded(map->len + extra, capacity - 1))
		capacity *= 2;
	if (!map->slots || capacity > map->mask + 1)
		resize(map, capacity);
}

static inline struct hashmap_slot *claim_slot(struct hashmap *map, u64 key, u32 scope)
{
	struct hashmap_slot *slot;

	if (unlikely(!map->slots || is_crowded(map->len, map->mask)))
		resize(map, map->slots ? (map->mask + 1) * 2 : SMALLEST_CAPACITY);
	slot = hashmap__probe(map, key, scope);
	map->len += !slot->id_plus_one;
	return slot;
}

u32 hashmap__add(struct hashmap *map, u64 key, u32 scope, size_t id)
{
	struct hashmap_slot *slot = claim_slot(map, key, scope);

	if (!slot->id_plus_one)
		*slot = (struct hashmap_slot){ key, scope, (u32)id + 1 };
	return slot->id_plus_one - 1;
}

void hashmap__put(struct hashmap *map, u64 key, u32 scope, u32 id)
{
	*claim_slot(map, key, scope) = (struct hashmap_slot){ key, scope, id + 1 };
}

void hashmap__remove(struct hashmap *map, u64 key, u32 scope)
{
	size_t hole;

	if (hashmap__get(map, key, scope) == NO_ID)
		return;
	hole = (size_t)(hashmap__probe(map, key, scope) - map->slots);
	/* Moves back each later entry that the hole would cut off from its home. */
	for (size_t i = (hole + 1) & map->mask; map->slots[i].id_plus_one;
	     i = (i + 1) & map->mask) {
		size_t home = hashmap__home(map, map->slots[i].key, map->slots[i].scope);

		if (((i - home) & map->mask) >= ((i - hole) & map->mask)) {
			map->slots[hole] = map->slots[i];
			hole = i;
		}
	}
	map->slots[hole] = (struct hashmap_slot){ 0 };
	map->len--;
}

void hashmap__free(struct hashmap *map)
{
	free(map->slots);
	*map = (struct hashmap){ 0 };
}
