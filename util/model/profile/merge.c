#include "model/profile/merge.h"

static inline u32 *slot_of(u32_vec *ids, u32 id)
{
	vec_extend_to(ids, id + 1UL, 0xff);
	return &ids->items[id];
}

static inline frame_id import_frame(struct profile_import *import, frame_id id)
{
	u32 *known = slot_of(&import->frame_ids, id);

	if (unlikely(*known == NO_ID))
		*known = frame_table__add(&import->into->frames, &import->frames->frames.items[id]);
	return *known;
}

static u32 import_stack(struct profile_import *import, u32 stack)
{
	u32 *known = slot_of(&import->stack_ids, stack), depth;
	const frame_id *frames = profile__stack(import->from, stack, &depth);

	if (*known != NO_ID)
		return *known;
	import->scratch.len = 0;
	vec_reserve(&import->scratch, depth);
	for (u32 i = 0; i < depth; i++)
		import->scratch.items[i] = import_frame(import, frames[i]);
	import->scratch.len = depth;
	return *known = profile__add_stack(import->into, &import->scratch);
}

static u64 import_word(struct profile_import *import, enum label_kind kind, u64 word)
{
	const struct profile *from = import->from;
	u32 id = (u32)word;

	if (id == NO_ID)
		return word;
	if (kind == LABEL_FRAME)
		id = import_frame(import, id);
	else if (kind == LABEL_BYTES)
		id = intern__add(&import->into->bytes, intern__bytes(&from->bytes, id),
				 intern__size(&from->bytes, id));
	else if (kind == LABEL_COMM && import->new_comms)
		id = comms__add(import->new_comms, comms__name(from->comms, id));
	return pack_ids((u32)(word >> 32), id);
}

u32 profile_import__label_set(struct profile_import *import, u32 label_set)
{
	const struct profile_plan *plan = import->from->plan;
	const u64 *words = profile__labels(import->from, label_set);
	u32 *known = slot_of(&import->label_set_ids, label_set);
	u64 imported[MOST_LABELS + 1];

	if (likely(*known != NO_ID))
		return *known;
	imported[0] = import_word(import, LABEL_COMM, words[0]);
	for (u32 i = 0; i < plan->nr_labels; i++)
		imported[i + 1] = import_word(import, plan->labels[i].kind, words[i + 1]);
	*known = profile__add_label_set(import->into, imported);
	time_span__widen(&import->into->spans.items[*known], import->from->spans.items[label_set]);
	return *known;
}

u32 profile_import__add(struct profile_import *import, struct profile_sample sample)
{
	sample.labels = profile_import__label_set(import, sample.labels);
	sample.leaf = import_frame(import, sample.leaf);
	if (sample.stack != NO_ID)
		sample.stack = import_stack(import, sample.stack);
	return profile__add_sample(import->into, &sample);
}

void profile_import__free(struct profile_import *import)
{
	vec_free(&import->frame_ids);
	vec_free(&import->stack_ids);
	vec_free(&import->label_set_ids);
	vec_free(&import->scratch);
}
