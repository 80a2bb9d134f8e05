/* What one instruction does to the flow of control, and to the registers and the stack. */
#pragma once

#include "arch/isa.h"

enum control {
	CONTROL_NEXT,
	CONTROL_JUMP,	/* to the target */
	CONTROL_BRANCH, /* to the target or the next */
	CONTROL_CALL,	/* of the target, or through a pointer if that is 0 */
	CONTROL_RETURN, /* or a jump through a linker's slot, which leaves the function too */
	CONTROL_LOST,	/* a jump to a computed address, or bytes that we cannot decode */
	CONTROL_TRAP,
};

enum move_kind {
	MOVE_SET,   /* reg = base + offset */
	MOVE_LOAD,  /* reg = *(base + offset) */
	MOVE_STORE, /* *(base + offset) = reg */
	MOVE_SPOIL, /* reg = something that we do not follow */
};

struct move {
	u8 kind, reg, base;
	s32 offset;
};

/* Only what functions do to make and undo their frames is among the moves. */
struct decoded_instruction {
	u8 length;
	enum control control;
	u64 target;
	u8 nr_moves;
	struct move moves[3];
};

static inline void instruction__add_move(struct decoded_instruction *instruction,
					 enum move_kind kind, u8 reg, u8 base, s32 offset)
{
	instruction->moves[instruction->nr_moves++] = (struct move){ (u8)kind, reg, base, offset };
}

/* Each decodes the first instruction of the code, and reads nothing beyond it. */
struct decoded_instruction x86_64_decode(const struct code_bytes *code);
struct decoded_instruction i386_decode(const struct code_bytes *code);
struct decoded_instruction arm64_decode(const struct code_bytes *code);
/* Of an adr in bytes, and of an adrp in pages. */
u64 arm64_adr_distance(u32 word);
