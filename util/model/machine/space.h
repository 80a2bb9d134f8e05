/*
 * An address space: which file lies at each address. One that is shared never changes, so other
 * threads can read it. Changing it makes a copy, which shares all but a few nodes of its tree.
 * Only the machine's thread shares, changes and releases spaces.
 */
#pragma once

#include "binary/symbol/dso.h"

/* What a MAP_SHARED mapping shows, wherever each process has it. Anonymous memory has an inode too.
 */
struct shared_memory {
	u32 device; /* 0 for a private mapping */
	u64 inode;
	u64 offset_at_start;
};

/* Equal maps are one object, which lives until machine__sweep() finds no use of it. */
struct map {
	u64 start, end;
	u64 offset_at_start; /* the DSO's own address of @start */
	struct dso *dso;
	u32 id;
	struct shared_memory shared;
};

/* What later maps have left of a map. */
struct span {
	u64 start, end;
	const struct map *map;
};

/* A treap: ordered by address, and kept shallow by random priorities. */
struct span_node {
	struct span span;
	struct span_node *lower, *higher;
	u32 priority;
	u32 references;
};

struct address_space {
	struct span_node *root;
	/* Spaces of one version have the same code, so mapping mere data costs no cache its worth.
	 */
	u64 version;
	u32 references;
};

static inline u64 map__dso_address(const struct map *map, u64 ip)
{
	return ip - map->start + map->offset_at_start;
}

static inline bool map__may_be_code(const struct map *map)
{
	return map && map->dso->kind != DSO_MEMORY;
}

struct address_space *space__new(void);
void space__release(struct address_space *space);
/* Maps over the range, or with a NULL @map unmaps it. A new version is *@latest_version plus one.
 */
void space__map(struct address_space **space, u64 start, u64 end, const struct map *map,
		u64 *latest_version);
/* Of the highest mapping; or 0. */
u64 space__end(const struct address_space *space);

static inline struct address_space *space__share(struct address_space *space)
{
	space->references++;
	return space;
}

/* The first span that ends after @address, or NULL. */
static inline const struct span *space__next(const struct address_space *space, u64 address)
{
	const struct span *next = NULL;

	for (const struct span_node *node = space->root; node;) {
		next = node->span.end > address ? &node->span : next;
		node = node->span.end > address ? node->lower : node->higher;
	}
	return next;
}

static inline const struct span *space__find(const struct address_space *space, u64 address)
{
	const struct span *next = space__next(space, address);

	return next && next->start <= address ? next : NULL;
}

/* Declares @span_ as each span that overlaps the range. The space must not change meanwhile. */
#define space__for_each_in(span_, space, from, to)                                              \
	for (const struct span *span_ = space__next(space, from); span_ && span_->start < (to); \
	     span_ = space__next(space, span_->end))
