#include "output/export/tracks.h"

#include "output/export/formats.h"

static int compare_moments(const void *left, const void *right)
{
	const struct profile_moment *a = *(const struct profile_moment *const *)left;
	const struct profile_moment *b = *(const struct profile_moment *const *)right;

	return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a, b);
}

/* Only a sample that came late, or waited for its call chain, is out of order. */
static void order_moments(struct track *track)
{
	for (size_t i = 1; i < track->moments.len; i++) {
		if (track->moments.items[i]->time < track->moments.items[i - 1]->time) {
			vec_sort(&track->moments, compare_moments);
			return;
		}
	}
}

static int compare_tracks(const void *left, const void *right)
{
	const struct track *a = left, *b = right;

	if (a->event != b->event)
		return COMPARE(a->event, b->event);
	return a->weight != b->weight ? COMPARE(b->weight, a->weight) :
					COMPARE(a->thread, b->thread);
}

track_list tracks__of(const struct named_profile *profile, u32 event)
{
	struct hashmap index_by_thread = { 0 };
	track_list tracks = { 0 };

	vec_reserve(&tracks, profile->threads.len);
	vec_for_each(moment, &profile->moments) {
		const struct named_sample *sample = &profile->samples.items[moment->sample];
		u32 index = hashmap__get(&index_by_thread, sample->thread, sample->event);

		if (!event_is_chosen(sample->event, event))
			continue;
		if (index == NO_ID) {
			index = (u32)tracks.len;
			hashmap__put(&index_by_thread, sample->thread, sample->event, index);
			vec_push(&tracks, { .event = sample->event, .thread = sample->thread });
		}
		tracks.items[index].weight += moment->period;
		vec_push(&tracks.items[index].moments, moment);
	}
	hashmap__free(&index_by_thread);
	vec_for_each(track, &tracks)
		order_moments(track);
	vec_sort(&tracks, compare_tracks);
	return tracks;
}

void tracks__free(track_list *tracks)
{
	vec_for_each(track, tracks)
		vec_free(&track->moments);
	vec_free(tracks);
}
