/*
 * Counting samples without stacks by function. A long recording has hundreds of thousands of
 * addresses, and looking each one up misses the CPU's caches. So addresses are only appended to a
 * list for their mapping. Once sorted, a list falls into one stretch for each function.
 */
#include "analysis/hist/internal.h"

/* The lists are counted and emptied at this size, which is 16 MiB. */
#define MOST_LISTED (2U << 20)
#define DIGIT_BITS 11
#define DIGIT_VALUES (1U << DIGIT_BITS)
/* Below this, sorting costs more than it saves. */
#define SHORTEST_SORTED 256

struct listed_sample {
	u32 offset; /* in the mapping */
	u32 period;
};

typedef VEC(struct listed_sample) listed_samples;

struct address_list {
	u32 context;
	s32 tid;
	struct frame_key key; /* but for its address */
	u32 offset_bits;      /* the union of all */
	listed_samples samples;
	struct job sorting;
};

static u32 find_list(struct hists *hists, const struct tally *tally, const struct frame_key *leaf)
{
	struct address_lists *lists = &hists->listed;
	u32 index = hashmap__get(&lists->index, tally->context, leaf->scope);

	if (index != NO_ID)
		return index;
	hashmap__put(&lists->index, tally->context, leaf->scope, (u32)lists->lists.len);
	vec_push(&lists->lists, { .context = tally->context, .tid = tally->tid, .key = *leaf });
	if (hists->machine->prefetch_symbols)
		dso__prefetch(leaf->map->dso);
	return (u32)lists->lists.len - 1;
}

bool hists__list_sample(struct hists *hists, const struct tally *tally,
			const struct frame_key *leaf)
{
	struct address_lists *lists = &hists->listed;
	u64 offset = leaf->map ? leaf->ip - leaf->map->start : ~0ULL;
	u32 *recent = &lists->recent[((leaf->scope >> FRAME_KIND_BITS) + tally->context * 97) %
				     RECENT_LISTS];
	struct address_list *list = lists->lists.items + (*recent < lists->lists.len ? *recent : 0);

	if (unlikely((offset | tally->period) > UINT32_MAX || tally->samples != 1))
		return false;
	if (unlikely(!lists->lists.len || list->key.scope != leaf->scope ||
		     list->context != tally->context)) {
		*recent = find_list(hists, tally, leaf);
		list = &lists->lists.items[*recent];
	}
	list->offset_bits |= (u32)offset;
	vec_push(&list->samples, { (u32)offset, (u32)tally->period });
	if (unlikely(++lists->nr_samples == MOST_LISTED))
		hists__tally_listed(hists, false);
	return true;
}

/* A radix sort. */
static void sort_list(struct job *job)
{
	struct address_list *list = container_of(job, struct address_list, sorting);
	size_t count = list->samples.len;
	autovec listed_samples spare = { 0 };

	vec_reserve(&spare, count);
	for (unsigned int shift = 0; (u64)list->offset_bits >> shift; shift += DIGIT_BITS) {
		listed_samples from = list->samples;
		u32 position[DIGIT_VALUES + 1] = { 0 };

		vec_for_each(sample, &from)
			position[(sample->offset >> shift) % DIGIT_VALUES + 1]++;
		for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
			position[digit] += position[digit - 1];
		vec_for_each(sample, &from)
			spare.items[position[(sample->offset >> shift) % DIGIT_VALUES]++] = *sample;
		list->samples =
			(listed_samples){ .items = spare.items, .len = count, .cap = spare.cap };
		spare = from;
	}
}

static void tally_list_by_function(struct hists *hists, const struct address_list *list,
				   bool is_last)
{
	const struct listed_sample *next = list->samples.items, *end = next + list->samples.len;
	struct frame_key key = list->key;

	while (next < end) {
		struct tally tally = { .context = list->context, .chain = NO_ID, .tid = list->tid };
		u64 first = next->offset, extent;

		key.ip = key.map->start + first;
		tally.leaf = is_last ? machine__add_unlisted_frame(hists->machine, &key) :
				       machine__frame_of(hists->machine, &key);
		extent = machine__symbol_extent(hists->machine, tally.leaf);
		for (; next < end && next->offset - first < extent; next++) {
			tally.period += next->period;
			tally.samples++;
		}
		if (is_last)
			vec_push(&hists->tallies, tally);
		else
			hists__tally(hists, &tally);
	}
}

void hists__tally_listed(struct hists *hists, bool is_last)
{
	struct address_lists *lists = &hists->listed;

	vec_for_each(list, &lists->lists) {
		if (list->samples.len < SHORTEST_SORTED)
			continue;
		list->sorting.run = sort_list;
		pool__submit(hists->machine->pool, &list->sorting);
	}
	vec_for_each(list, &lists->lists) {
		if (list->sorting.run)
			pool__wait(hists->machine->pool, &list->sorting);
		tally_list_by_function(hists, list, is_last);
	}
	address_lists__free(lists);
}

void address_lists__free(struct address_lists *lists)
{
	vec_for_each(list, &lists->lists)
		vec_free(&list->samples);
	vec_free(&lists->lists);
	hashmap__free(&lists->index);
	lists->nr_samples = 0;
}
