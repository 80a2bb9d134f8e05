#include "model/stacks/frame.h"

struct frame_key {
	u64 key;
	u32 scope;
};

/* The traits are spread over all bits, so that they cannot be taken for another address. */
static inline struct frame_key key_of(const struct frame *frame)
{
	u64 traits = (u64)frame->reach << 3 | frame->cpumode;

	if (frame->reach == REACH_FUNCTION)
		return (struct frame_key){ (uintptr_t)frame->symbol + (traits << 56), NO_ID };
	if (frame->reach == REACH_BINARY)
		return (struct frame_key){ (uintptr_t)frame__dso(frame) + (traits << 56), NO_ID };
	traits |= (u64)frame->inline_level << 24 | (u64)frame->cut << 16 | (u64)frame->kind << 8 |
		  (u64)frame->is_return_address << 7;
	return (struct frame_key){ frame->ip + traits * 0x9e3779b97f4a7c15ULL,
				   frame->map ? frame->map->id + 1 : 0 };
}

frame_id frame_table__find(const struct frame_table *table, const struct frame *frame)
{
	struct frame_key key = key_of(frame);

	return hashmap__get(&table->index, key.key, key.scope);
}

frame_id frame_table__add(struct frame_table *table, const struct frame *frame)
{
	struct frame_key key = key_of(frame);
	frame_id id = hashmap__add(&table->index, key.key, key.scope, table->frames.len);

	if (id == table->frames.len)
		vec_push(&table->frames, *frame);
	return id;
}

void frame_table__free(struct frame_table *table)
{
	vec_free(&table->frames);
	hashmap__free(&table->index);
}

const struct place_list *frame__places(const struct frame *frame, bool with_inlines)
{
	if (!frame->map)
		return NULL;
	return source_places__find(&(struct code_address){ frame->map->dso, frame__address(frame),
							   frame__find_symbol(frame),
							   frame->is_return_address },
				   with_inlines);
}

const struct source_place *frame__place(const struct frame *frame)
{
	static const struct source_place nowhere;

	if (frame->place)
		return frame->place;
	return frame->map ? frame__places(frame, false)->places : &nowhere;
}
