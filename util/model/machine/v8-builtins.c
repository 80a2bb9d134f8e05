#include "model/machine/v8-builtins.h"

#include "arch/instruction.h"
#include "base/hashmap.h"

#define MOST_FOLLOWED 2000

enum sign {
	SIGN_NONE,
	SIGN_OF_NO_FRAME,
	SIGN_TO_GIVE_UP
};

/* A routine that is about to make its frame, or to jump on, has none. */
static enum sign sign_in(const struct isa *isa, const struct decoded_instruction *instruction)
{
	bool moves_frame = false;

	for (u8 i = 0; i < instruction->nr_moves; i++) {
		const struct move *move = &instruction->moves[i];

		if (move->kind == MOVE_STORE && move->reg == isa->frame_pointer &&
		    move->base == isa->stack_pointer)
			return SIGN_OF_NO_FRAME;
		moves_frame |= move->kind != MOVE_STORE &&
			       (move->reg == isa->stack_pointer || move->reg == isa->frame_pointer);
	}
	if (instruction->control == CONTROL_LOST && instruction->length)
		return SIGN_OF_NO_FRAME;
	return moves_frame || instruction->control >= CONTROL_CALL ? SIGN_TO_GIVE_UP : SIGN_NONE;
}

static bool has_no_frame(const struct code_image *code, u64 start)
{
	__cleanup(hashmap__free) struct hashmap seen = { 0 };
	autovec u64_vec pending = { 0 };

	vec_push(&pending, start);
	while (pending.len && seen.len < MOST_FOLLOWED) {
		u64 address = pending.items[--pending.len];
		struct decoded_instruction next = code_image__decode(code, address);
		enum sign sign = sign_in(code->isa, &next);

		if (sign == SIGN_OF_NO_FRAME)
			return true;
		if (sign == SIGN_TO_GIVE_UP || hashmap__get(&seen, address, 0) != NO_ID)
			continue;
		hashmap__put(&seen, address, 0, 0);
		if (next.control != CONTROL_NEXT)
			vec_push(&pending, next.target);
		if (next.control != CONTROL_JUMP)
			vec_push(&pending, address + next.length);
	}
	return false;
}

const struct unwind_rule *v8_builtin__rule(const struct code_image *code, u64 address,
					   struct rule_storage *storage)
{
	const struct isa *isa = code->isa;
	struct unwind_rule *rule;

	if (!has_no_frame(code, address))
		return NULL;
	rule = rule_storage__begin(storage);
	rule->cfa_register = isa->stack_pointer;
	if (!isa__has_link_register(isa)) {
		rule->cfa_offset = isa->word_size;
		rule->saved[rule->nr_saved++] =
			(struct saved_register){ isa->program_counter, .offset = -isa->word_size };
	}
	return rule;
}
