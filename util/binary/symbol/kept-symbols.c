#include "binary/symbol/kept-symbols.h"

#include "base/hash.h"

/* In recordings: a minute and an hour of the agent's. A store itself grows a little with each. */
#define LONGEST_UNUSED 6
#define STORE_LIFETIME 360

struct dso_store *kept_symbols__store(struct kept_symbols *kept, unsigned int workers)
{
	if (!kept->store.commons.pool)
		kept->store.commons.pool = pool__new(workers);
	return &kept->store;
}

static u64 key_of(const struct build_id *build_id)
{
	return hash_bytes(build_id->bytes, build_id->size);
}

void kept_symbols__note_use(struct kept_symbols *kept, const struct build_id *build_id)
{
	hashmap__put(&kept->last_uses, key_of(build_id), 0, kept->nr_recordings + 1);
}

void kept_symbols__end_recording(struct kept_symbols *kept)
{
	autofree bool *is_kept = NULL;

	if (++kept->nr_recordings == STORE_LIFETIME) {
		kept_symbols__free(kept);
		return;
	}
	dso_store__keep_builds(&kept->store);
	is_kept = xcalloc(kept->store.dsos.len, sizeof(bool));
	vec_for_each(dso, &kept->store.dsos) {
		u32 last_use = hashmap__add(&kept->last_uses, key_of(&(*dso)->build_id), 0,
					    kept->nr_recordings);

		is_kept[(*dso)->id] = kept->nr_recordings - last_use < LONGEST_UNUSED;
	}
	dso_store__keep_only(&kept->store, is_kept);
}

void kept_symbols__free(struct kept_symbols *kept)
{
	if (kept->store.commons.pool)
		dso_store__free(&kept->store);
	hashmap__free(&kept->last_uses);
	*kept = (struct kept_symbols){ 0 };
}
