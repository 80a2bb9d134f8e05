/*
 * Counting samples without stacks by function. A long recording has hundreds of thousands of
 * addresses, and looking each one up misses the CPU's caches. So addresses are only appended to a
 * list for their mapping. Once sorted, a list falls into one stretch for each function.
 */
#pragma once

#include "model/profile/profile.h"

#define RECENT_LISTS 256

struct listed_address {
	u32 offset; /* in the mapping */
	u32 period;
};

struct address_list {
	const struct map *map;
	u32 labels;
	u8 cpumode;
	u64 first_number; /* of a sample */
	VEC(struct listed_address) addresses;

	/* Private. */
	VEC(struct counted_frame) counted;
};

/* All zeroes is empty. */
struct address_lists {
	VEC(struct address_list) lists;
	struct hashmap index;
	u32 recent[RECENT_LISTS]; /* guesses, in front of that */
};

/* The list for the same place and labels as @like. A new one starts as a copy of it, but empty. */
u32 address_lists__find(struct address_lists *lists, const struct address_list *like);
/* Adds them to the profile, in an order that does not depend on that of adding, and frees them. */
void address_lists__count(struct address_lists *lists, struct dso_store *store,
			  struct profile *profile);
void address_lists__free(struct address_lists *lists);

/* Returns false for a sample that has to be counted by itself. */
static inline bool address_lists__add(struct address_lists *lists, u32 labels,
				      const struct session_event *event)
{
	const struct sample *sample = &event->sample;
	const struct map *map =
		resolver__map(&event->worker->resolver,
			      thread_snapshot__space(event->thread, sample->cpumode), sample->ip);
	u32 *recent = &lists->recent[((map ? map->id : 0) + labels * 97) % RECENT_LISTS];
	struct address_list *list =
		*recent < lists->lists.len ? &lists->lists.items[*recent] : NULL;

	if (unlikely(!map || ((sample->ip - map->start) | sample->period) > UINT32_MAX))
		return false;
	if (unlikely(!list || list->map != map || list->labels != labels ||
		     list->cpumode != sample->cpumode)) {
		*recent = address_lists__find(
			lists, &(struct address_list){ map, labels, sample->cpumode,
						       .first_number = event->number });
		list = &lists->lists.items[*recent];
	}
	vec_push(&list->addresses, { (u32)(sample->ip - map->start), (u32)sample->period });
	return true;
}
