#include "output/export/tracks.h"

#include "output/export/formats.h"

/* A sample that came late, or waited for its call chain, is out of order. */
static int compare_moments(const void *left, const void *right)
{
	const struct profile_moment *a = *(const struct profile_moment *const *)left;
	const struct profile_moment *b = *(const struct profile_moment *const *)right;

	return COMPARE(a->time, b->time) ?: COMPARE(a, b);
}

static int compare_tracks(const void *left, const void *right)
{
	const struct track *a = left, *b = right;

	return COMPARE(a->event, b->event)	     ?:
		       COMPARE(b->weight, a->weight) ?:
						       COMPARE(a->thread, b->thread);
}

static track_list gather(const struct named_profile *profile, u32 event, bool only_waits)
{
	__cleanup(hashmap__free) struct hashmap index_by_thread = { 0 };
	track_list tracks = { 0 };

	vec_reserve(&tracks, profile->threads.len);
	vec_for_each(moment, &profile->moments) {
		const struct named_sample *sample = &profile->samples.items[moment->sample];
		u32 index;

		if (!event_is_chosen(sample->event, event) ||
		    (only_waits && !named_profile__is_wait(profile, moment->sample)))
			continue;
		index = hashmap__add(&index_by_thread, sample->thread, sample->event, tracks.len);
		if (index == tracks.len)
			vec_push(&tracks, { .event = sample->event, .thread = sample->thread });
		tracks.items[index].weight += moment->period;
		vec_push(&tracks.items[index].moments, moment);
	}
	vec_for_each(track, &tracks)
		vec_sort(&track->moments, compare_moments);
	vec_sort(&tracks, compare_tracks);
	return tracks;
}

track_list tracks__of(const struct named_profile *profile, u32 event)
{
	return gather(profile, event, false);
}

track_list tracks__of_waits(const struct named_profile *profile)
{
	return gather(profile, EVERY_EVENT, true);
}

moment_list moments_in_order(const struct named_profile *profile)
{
	moment_list moments = { 0 };

	vec_for_each(moment, &profile->moments)
		vec_push(&moments, moment);
	vec_sort(&moments, compare_moments);
	return moments;
}

heap_step_list heap_steps__of(const struct named_profile *profile, u32 recording)
{
	heap_step_list steps = { 0 };

	vec_for_each(level, &profile->heap_levels) {
		if (level->recording != recording)
			continue;
		vec_push(&steps, { level->time, level->highest });
		/* A level is of a short stretch, which may have ended lower. */
		if (level->last != level->highest)
			vec_push(&steps, { level->time + 1, level->last });
	}
	/* The last only marks the recording's end. */
	steps.len -= steps.len != 0;
	return steps;
}

void tracks__free(track_list *tracks)
{
	vec_for_each(track, tracks)
		vec_free(&track->moments);
	vec_free(tracks);
}
