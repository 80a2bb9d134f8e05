/*
 * The one hash map: (64-bit key, 32-bit scope) to a 32-bit id, by open addressing. Objects live in
 * vectors; this finds their index. All zeroes is an empty map.
 */
#pragma once

#include "base/compiler.h"

struct hashmap_slot {
	u64 key;
	u32 scope;
	u32 id_plus_one; /* 0 in a free slot */
};

struct hashmap {
	struct hashmap_slot *slots;
	size_t mask;
	size_t len;
};

static inline size_t hashmap__home(const struct hashmap *map, u64 key, u32 scope)
{
	u64 mixed = (key ^ (key >> 32) ^ ((u64)scope << 29) ^ scope) * 0x9e3779b97f4a7c15ULL;

	return (mixed >> 32) & map->mask;
}

static inline struct hashmap_slot *hashmap__probe(const struct hashmap *map, u64 key, u32 scope)
{
	for (size_t i = hashmap__home(map, key, scope);; i = (i + 1) & map->mask) {
		struct hashmap_slot *slot = &map->slots[i];

		if (!slot->id_plus_one || (slot->key == key && slot->scope == scope))
			return slot;
	}
}

/* Returns NO_ID when the key is absent. */
static inline u32 hashmap__get(const struct hashmap *map, u64 key, u32 scope)
{
	return map->slots ? hashmap__probe(map, key, scope)->id_plus_one - 1 : NO_ID;
}

/* Starts fetching the key's slot, for a lookup that follows a little later. */
static inline void hashmap__prefetch(const struct hashmap *map, u64 key, u32 scope)
{
	if (map->slots)
		prefetch(&map->slots[hashmap__home(map, key, scope)]);
}

/* Makes room for so many more keys at once, which touches half the memory that growing would. */
void hashmap__reserve(struct hashmap *map, size_t extra);
/* Returns the key's id, which is @id if the key is new. */
u32 hashmap__add(struct hashmap *map, u64 key, u32 scope, size_t id);
/* Adds the key or replaces its id. */
void hashmap__put(struct hashmap *map, u64 key, u32 scope, u32 id);
void hashmap__remove(struct hashmap *map, u64 key, u32 scope);
void hashmap__free(struct hashmap *map);

static inline u64 pack_ids(u32 high, u32 low)
{
	return (u64)high << 32 | low;
}
