#include "model/machine/v8-builtins.h"

#include <dwarf.h>

#include "arch/instruction.h"
#include "base/hashmap.h"

#define MOST_FOLLOWED 2000
#define LARGEST_FRAME 4096
#define STEPS_AMONG_ARGUMENTS 3

enum sign {
	SIGN_NONE,
	SIGN_OF_NO_FRAME,
	SIGN_TO_GIVE_UP
};

struct path {
	u64 address;
	s32 leftover; /* the bytes of a frame that lie on the stack where the path began */
};

/* Code that is about to make its frame, or to leave by its @exit, has none. */
static enum sign sign_in(const struct isa *isa, const struct decoded_instruction *instruction,
			 enum control exit, s32 *leftover)
{
	bool moves_frame = false;

	for (u8 i = 0; i < instruction->nr_moves; i++) {
		const struct move *move = &instruction->moves[i];
		bool is_from_stack = move->base == isa->stack_pointer;
		bool is_sum = move->kind == MOVE_SET && is_from_stack && instruction->nr_moves == 1;

		if (move->kind == MOVE_STORE && move->reg == isa->frame_pointer && is_from_stack)
			return SIGN_OF_NO_FRAME;
		/* The caller's frame pointer is pushed, and still in its register. */
		if (is_sum && move->reg == isa->frame_pointer && !move->offset) {
			*leftover += isa->word_size * (isa__has_link_register(isa) ? 2 : 1);
			return SIGN_OF_NO_FRAME;
		}
		/* A handler restores the frame pointer first, and only then drops its frame. */
		if (is_sum && move->reg == isa->stack_pointer && move->offset > 0 &&
		    move->offset < LARGEST_FRAME) {
			*leftover += move->offset;
			continue;
		}
		moves_frame |= move->kind != MOVE_STORE &&
			       (move->reg == isa->stack_pointer || move->reg == isa->frame_pointer);
	}
	if (instruction->control == exit && instruction->length)
		return SIGN_OF_NO_FRAME;
	return moves_frame || instruction->control >= CONTROL_CALL ? SIGN_TO_GIVE_UP : SIGN_NONE;
}

static bool has_no_frame(const struct code_image *code, u64 start, enum control exit, s32 *leftover)
{
	__cleanup(hashmap__free) struct hashmap seen = { 0 };
	autovec VEC(struct path) pending = { 0 };

	vec_push(&pending, { start, 0 });
	while (pending.len && seen.len < MOST_FOLLOWED) {
		struct path path = pending.items[--pending.len];
		struct decoded_instruction next = code_image__decode(code, path.address);
		enum sign sign = sign_in(code->isa, &next, exit, &path.leftover);

		if (sign == SIGN_OF_NO_FRAME) {
			*leftover = path.leftover;
			return true;
		}
		if (sign == SIGN_TO_GIVE_UP || hashmap__get(&seen, path.address, 0) != NO_ID)
			continue;
		hashmap__put(&seen, path.address, 0, 0);
		if (next.control != CONTROL_NEXT)
			vec_push(&pending, { next.target, path.leftover });
		if (next.control != CONTROL_JUMP)
			vec_push(&pending, { path.address + next.length, path.leftover });
	}
	return false;
}

static struct unwind_rule *rule_without_frame(const struct isa *isa, s32 leftover,
					      struct rule_storage *storage)
{
	struct unwind_rule *rule = rule_storage__begin(storage);

	rule->cfa_register = isa->stack_pointer;
	rule->cfa_offset = leftover;
	if (!isa__has_link_register(isa)) {
		rule->cfa_offset += isa->word_size;
		rule->saved[rule->nr_saved++] =
			(struct saved_register){ isa->program_counter, .offset = -isa->word_size };
	}
	return rule;
}

const struct unwind_rule *v8_builtin__rule(const struct code_image *code, u64 address,
					   struct rule_storage *storage)
{
	s32 leftover;

	return has_no_frame(code, address, CONTROL_LOST, &leftover) ?
		       rule_without_frame(code->isa, leftover, storage) :
		       NULL;
}

/* On x86 a function pops its return address, drops its arguments, pushes it again and returns. */
static const struct unwind_rule *rule_among_arguments(const struct code_image *code, u64 address,
						      struct rule_storage *storage)
{
	struct decoded_instruction last = { 0 }, next = code_image__decode(code, address);
	const struct move *pushed = &last.moves[0];
	struct unwind_rule *rule;
	int steps = 0;

	for (; next.control == CONTROL_NEXT && steps < STEPS_AMONG_ARGUMENTS; steps++) {
		last = next;
		next = code_image__decode(code, address += last.length);
	}
	if (next.control != CONTROL_RETURN || !last.nr_moves || pushed->kind != MOVE_STORE ||
	    pushed->base != code->isa->stack_pointer)
		return NULL;
	rule = rule_without_frame(code->isa, 0, storage);
	if (steps < STEPS_AMONG_ARGUMENTS) {
		const u8 in_register[] = { DW_OP_breg0 + pushed->reg, 0 };

		rule->cfa_offset = 0;
		rule->saved[0].is_value = true;
		rule_storage__add(storage, &rule->saved[0].expression, in_register,
				  sizeof(in_register));
	}
	return rule;
}

const struct unwind_rule *v8_function__rule(const struct code_image *code, u64 address,
					    struct rule_storage *storage)
{
	s32 leftover;

	if (has_no_frame(code, address, CONTROL_RETURN, &leftover))
		return rule_without_frame(code->isa, leftover, storage);
	return isa__has_link_register(code->isa) ? NULL :
						   rule_among_arguments(code, address, storage);
}
