#include "model/profile/profile.h"

u32 profile_plan__find_label(const struct profile_plan *plan, label_capture *capture)
{
	for (u32 i = 0; i < plan->nr_labels; i++) {
		if (plan->labels[i].capture == capture)
			return i + 1;
	}
	return capture == label__event_and_comm ? 0 : NO_ID;
}

u32 profile_plan__add_label(struct profile_plan *plan, struct label label)
{
	if (profile_plan__find_label(plan, label.capture) == NO_ID)
		plan->labels[plan->nr_labels++] = label;
	return profile_plan__find_label(plan, label.capture);
}

struct profile profile__new(const struct profile_plan *plan, const struct comm_table *comms)
{
	return (struct profile){ .plan = plan, .comms = comms, .stacks.trusts_hash = true };
}

void profile__free(struct profile *profile)
{
	vec_free(&profile->samples);
	vec_free(&profile->squares);
	vec_free(&profile->moments);
	frame_table__free(&profile->frames);
	intern__free(&profile->stacks);
	intern__free(&profile->label_sets);
	vec_free(&profile->spans);
	intern__free(&profile->bytes);
	hashmap__free(&profile->sample_index);
	profile->stack_bytes = 0;
}

size_t profile__bytes(const struct profile *profile)
{
	size_t bytes = profile->stack_bytes;

	vec_for_each(kept, &profile->bytes.entries)
		bytes += kept->size + BYTES_OF_AN_ENTRY;
	return bytes + BYTES_OF_AN_ENTRY * (profile->samples.len + profile->frames.frames.len +
					    intern__count(&profile->stacks) + profile->spans.len);
}

u32 profile__add_label_set(struct profile *profile, const u64 *words)
{
	u32 id = intern__add(&profile->label_sets, words,
			     (profile->plan->nr_labels + 1UL) * sizeof(*words));

	vec_extend_to(&profile->spans, id + 1UL, 0);
	return id;
}

u32 profile__add_stack(struct profile *profile, const u32_vec *frames)
{
	size_t known = intern__count(&profile->stacks), size = frames->len * sizeof(frame_id);
	u32 id = intern__add(&profile->stacks, frames->items, size);

	profile->stack_bytes += id == known ? size : 0;
	return id;
}

u32 profile__add_sample(struct profile *profile, const struct profile_sample *sample)
{
	u32 index = hashmap__add(&profile->sample_index, pack_ids(sample->leaf, sample->stack),
				 sample->labels, profile->samples.len);

	if (index == profile->samples.len) {
		vec_push(&profile->samples, *sample);
	} else {
		profile->samples.items[index].period += sample->period;
		profile->samples.items[index].count += sample->count;
	}
	return index;
}

void profile__add_squares(struct profile *profile, u32 sample, struct wide_sum squares)
{
	struct wide_sum *sum;

	vec_extend_to(&profile->squares, sample + 1UL, 0);
	sum = &profile->squares.items[sample];
	sum->low += squares.low;
	sum->high += squares.high + (sum->low < squares.low);
}
