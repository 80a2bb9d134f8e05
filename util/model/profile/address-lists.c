#include "model/profile/address-lists.h"

#include "base/conveyor.h"

#define DIGIT_BITS 11
#define DIGIT_VALUES (1U << DIGIT_BITS)
/* Below this, sorting by digits costs more than it saves. */
#define SHORTEST_SORTED_BY_DIGITS 128

struct counted_frame {
	struct symbol *symbol;
	u64 period;
	u32 offset, count;
};

u32 address_lists__find(struct address_lists *lists, const struct address_list *like)
{
	u32 index = hashmap__add(&lists->index, pack_ids(like->map->id, like->cpumode),
				 like->labels, lists->lists.len);

	if (index == lists->lists.len) {
		vec_push(&lists->lists, { like->map, like->labels, like->cpumode,
					  .first_number = like->first_number });
		dso__prefetch(like->map->dso);
	}
	lists->lists.items[index].first_number =
		MIN(lists->lists.items[index].first_number, like->first_number);
	return index;
}

static int compare_offsets(const void *a, const void *b)
{
	return COMPARE(((const struct listed_address *)a)->offset,
		       ((const struct listed_address *)b)->offset);
}

static void sort_by_digits(struct address_list *list)
{
	size_t count = list->addresses.len;
	autofree struct listed_address *spare = xreallocarray(NULL, count, sizeof(*spare));
	u64 size = MIN(list->map->end - list->map->start - 1, UINT32_MAX);

	for (unsigned int shift = 0; size >> shift; shift += DIGIT_BITS) {
		struct listed_address *from = list->addresses.items;
		u32 position[DIGIT_VALUES + 1] = { 0 };

		for (size_t i = 0; i < count; i++)
			position[(from[i].offset >> shift) % DIGIT_VALUES + 1]++;
		for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
			position[digit] += position[digit - 1];
		for (size_t i = 0; i < count; i++)
			spare[position[(from[i].offset >> shift) % DIGIT_VALUES]++] = from[i];
		list->addresses.items = spare;
		spare = from;
	}
}

struct counting_lists {
	struct conveyor conveyor;
	struct address_list *lists;
};

static void count_list(struct conveyor *conveyor, unsigned int lane, u64 item, struct strbuf *text)
{
	struct address_list *list =
		&container_of(conveyor, struct counting_lists, conveyor)->lists[item];
	const struct listed_address *next, *end;

	if (list->addresses.len < SHORTEST_SORTED_BY_DIGITS)
		vec_sort(&list->addresses, compare_offsets);
	else
		sort_by_digits(list);
	for (next = list->addresses.items, end = next + list->addresses.len; next < end;) {
		u64 extent;
		struct counted_frame counted = {
			dso__find_extent(list->map->dso, list->map->offset_at_start + next->offset,
					 &extent),
			.offset = next->offset
		};

		for (; next < end && next->offset - counted.offset < extent; next++) {
			counted.period += next->period;
			counted.count++;
		}
		vec_push(&list->counted, counted);
	}
	vec_free(&list->addresses);
}

static int compare_first_samples(const void *a, const void *b)
{
	return COMPARE(((const struct address_list *)a)->first_number,
		       ((const struct address_list *)b)->first_number);
}

static void add_counted(const struct address_list *list, struct profile *profile)
{
	hashmap__reserve(&profile->frames.index, list->counted.len);
	hashmap__reserve(&profile->sample_index, list->counted.len);
	vec_for_each(counted, &list->counted) {
		struct frame frame = { list->map->start + counted->offset,
				       list->map,
				       counted->symbol,
				       .reach = counted->symbol ? REACH_FUNCTION : REACH_ADDRESS,
				       .cpumode = list->cpumode,
				       .is_looked_up = true };

		profile__add_sample(profile, &(struct profile_sample){
						     list->labels,
						     frame_table__add(&profile->frames, &frame),
						     NO_ID, -1, counted->period, counted->count });
	}
}

void address_lists__count(struct address_lists *lists, struct dso_store *store,
			  struct profile *profile)
{
	struct counting_lists counting = { .lists = lists->lists.items };
	bool held_warnings = store->commons.holds_warnings;

	vec_sort(&lists->lists, compare_first_samples);
	dso_store__hold_warnings(store, true);
	conveyor__start(&counting.conveyor, store->commons.pool,
			(unsigned int)MIN(lists->lists.len, MOST_THREADS), count_list, NULL);
	while (counting.conveyor.nr_added < lists->lists.len)
		conveyor__add(&counting.conveyor);
	conveyor__end(&counting.conveyor);
	dso_store__hold_warnings(store, held_warnings);
	vec_for_each(list, &lists->lists) {
		add_counted(list, profile);
		vec_free(&list->counted);
	}
	address_lists__free(lists);
}

void address_lists__free(struct address_lists *lists)
{
	vec_for_each(list, &lists->lists)
		vec_free(&list->addresses);
	vec_free(&lists->lists);
	hashmap__free(&lists->index);
}
