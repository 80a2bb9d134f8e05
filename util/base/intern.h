/*
 * Gives each distinct byte string a dense id, in order of first sight, and keeps one copy that is
 * 8-byte aligned, ends in an extra NUL and never moves. All zeroes is an empty table.
 */
#pragma once

#include "base/arena.h"
#include "base/hashmap.h"
#include "base/vec.h"

struct interned {
	const void *bytes;
	size_t size;
};

struct intern_table {
	struct hashmap index;
	VEC(struct interned) entries;
	struct arena storage;
	/* Set before the first use: 96 bits of hash stand for the bytes, which spares reading them.
	 */
	bool trusts_hash;
};

u32 intern__add(struct intern_table *table, const void *bytes, size_t size);
/* For bytes that the caller keeps track of: a new id, which no lookup finds. */
u32 intern__add_unlisted(struct intern_table *table, const void *bytes, size_t size);
/* Returns NO_ID when the bytes were never added. */
u32 intern__find(const struct intern_table *table, const void *bytes, size_t size);
void intern__free(struct intern_table *table);

static inline u32 intern__add_str(struct intern_table *table, const char *text)
{
	return intern__add(table, text, strlen(text));
}

static inline const void *intern__bytes(const struct intern_table *table, u32 id)
{
	return table->entries.items[id].bytes;
}

static inline size_t intern__size(const struct intern_table *table, u32 id)
{
	return table->entries.items[id].size;
}

static inline size_t intern__count(const struct intern_table *table)
{
	return table->entries.len;
}
