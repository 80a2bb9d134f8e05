/*
 * Counting samples. In a large profile each lookup misses the CPU's caches, so samples are taken in
 * batches, and each step starts fetching for all of them before the next one needs any.
 */
#include "analysis/hist/internal.h"

static inline u64 key_of(const struct tally *tally)
{
	return pack_ids(tally->leaf, tally->chain);
}

static inline void add_to(struct tally *tally, const struct tally *addition)
{
	tally->period += addition->period;
	tally->samples += addition->samples;
}

void hists__tally(struct hists *hists, const struct tally *addition)
{
	u32 index = hashmap__get(&hists->tally_index, key_of(addition), addition->context);

	if (index != NO_ID) {
		add_to(&hists->tallies.items[index], addition);
		return;
	}
	hashmap__put(&hists->tally_index, key_of(addition), addition->context,
		     (u32)hists->tallies.len);
	vec_push(&hists->tallies, *addition);
}

void hists__tally_pending(struct hists *hists)
{
	struct pending_tally *pending = hists->pending;
	size_t count = hists->nr_pending;
	u32 indexes[PENDING_TALLIES];

	for (size_t i = 0; i < count; i++) {
		struct tally *tally = &pending[i].tally;

		tally->leaf = machine__frame_of(hists->machine, &pending[i].leaf);
		hashmap__prefetch(&hists->tally_index, key_of(tally), tally->context);
	}
	for (size_t i = 0; i < count; i++) {
		indexes[i] = hashmap__get(&hists->tally_index, key_of(&pending[i].tally),
					  pending[i].tally.context);
		if (indexes[i] != NO_ID)
			prefetch(&hists->tallies.items[indexes[i]]);
	}
	for (size_t i = 0; i < count; i++) {
		if (indexes[i] == NO_ID)
			hists__tally(hists, &pending[i].tally);
		else
			add_to(&hists->tallies.items[indexes[i]], &pending[i].tally);
	}
	hists->nr_pending = 0;
}
