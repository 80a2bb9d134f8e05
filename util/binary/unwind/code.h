/* A binary's machine code, and what its flow of control shows. Addresses are link-time ones. */
#pragma once

#include "arch/isa.h"
#include "base/vec.h"

/* Unrolled assembly has functions of several thousand instructions. */
#define MOST_FOLLOWED_INSTRUCTIONS 20000

struct code_image {
	const struct isa *isa;
	VEC(struct code_bytes) segments; /* none if the binary is not at hand */
};

/* From @address to the end of its segment; empty outside them. */
struct code_bytes code_image__from(const struct code_image *code, u64 address);
/* CONTROL_LOST where there is no code. */
struct decoded_instruction code_image__decode(const struct code_image *code, u64 address);

/* The call that returns to @address; of length 0 if there is none. */
struct decoded_instruction code_image__call_before(const struct code_image *code, u64 address);

bool code_image__is_signal_return(const struct code_image *code, u64 address);
/* False only if the code is at hand, and neither a call nor a signal handler can return there. */
bool code_image__may_be_returned_to(const struct code_image *code, u64 address);
/* False only if the callee is seen never to return, within @budget instructions, which it lowers.
 */
bool code_image__goes_on_after(const struct code_image *code,
			       const struct decoded_instruction *call, int *budget);
/* Whether the code goes straight on to a trap, or to a call that never returns, as exit() does. */
bool code_image__is_dead_end(const struct code_image *code, u64 address);
