/* The registers and the stack that an unwinder works on. Nothing outside the copy is ever read. */
#pragma once

#include "binary/unwind/rule.h"

struct stack_copy {
	u64 address; /* of its first byte */
	const u8 *bytes;
	u64 size;
};

struct unwind_state {
	const struct isa *isa;
	u64 registers[ISA_MOST_REGISTERS];
	u64 known;	    /* a bit for each register; an unknown stack pointer is a lower bound */
	u64 signature_bits; /* of a return address, which are not part of it */
	struct stack_copy stack;
	u64 wanted; /* the highest address beyond the copy that a step tried to read, or 0 */
	/* Of the outermost frame so far that keeps a frame pointer: that, and its number from 1. */
	u64 last_frame_pointer;
	size_t last_linked_frame;
	u64 *stack_pointers; /* if set, it gets that of each frame */
};

static inline bool unwind_state__read(struct unwind_state *state, u64 address, u64 *value)
{
	u64 offset = address - state->stack.address;
	u8 size = state->isa->word_size;

	if (unlikely(offset >= state->stack.size || state->stack.size - offset < size)) {
		if (address >= state->stack.address && address > state->wanted)
			state->wanted = address;
		return false;
	}
	*value = size == sizeof(u64) ? load_u64(state->stack.bytes + offset) :
				       load_u32(state->stack.bytes + offset);
	return true;
}

static inline bool unwind_state__register(const struct unwind_state *state, u64 number, u64 *value)
{
	if (number >= state->isa->nr_registers || !(state->known >> number & 1))
		return false;
	*value = state->registers[number];
	return true;
}

/* Starts with *@cfa on the stack, if given. It never loops, and fails for what it cannot compute.
 */
bool expression__evaluate(const u8 *bytes, struct expression expression, struct unwind_state *state,
			  const u64 *cfa, u64 *result);
