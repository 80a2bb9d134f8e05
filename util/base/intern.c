#include "base/intern.h"

#include "base/hash.h"

/* Sets @hash and @scope to where the bytes are, or belong, in the index. */
static u32 lookup(const struct intern_table *table, const void *bytes, size_t size, u64 *hash,
		  u32 *scope)
{
	if (table->trusts_hash) {
		struct wide_hash wide = hash_bytes_wide(bytes, size);

		*hash = wide.low;
		*scope = (u32)wide.high;
		return hashmap__get(&table->index, *hash, *scope);
	}
	*hash = hash_bytes(bytes, size);
	/* Strings with one hash take successive scopes. */
	for (*scope = 0;; ++*scope) {
		u32 id = hashmap__get(&table->index, *hash, *scope);

		if (id == NO_ID || (intern__size(table, id) == size &&
				    (!size || memcmp(intern__bytes(table, id), bytes, size) == 0)))
			return id;
	}
}

u32 intern__add_unlisted(struct intern_table *table, const void *bytes, size_t size)
{
	vec_push(&table->entries, { arena__copy(&table->storage, bytes, size), size });
	return (u32)table->entries.len - 1;
}

u32 intern__add(struct intern_table *table, const void *bytes, size_t size)
{
	u64 hash;
	u32 scope;
	u32 id = lookup(table, bytes, size, &hash, &scope);

	if (id == NO_ID) {
		id = intern__add_unlisted(table, bytes, size);
		hashmap__put(&table->index, hash, scope, id);
	}
	return id;
}

u32 intern__find(const struct intern_table *table, const void *bytes, size_t size)
{
	u64 hash;
	u32 scope;

	return lookup(table, bytes, size, &hash, &scope);
}

void intern__free(struct intern_table *table)
{
	hashmap__free(&table->index);
	vec_free(&table->entries);
	arena__free(&table->storage);
}
