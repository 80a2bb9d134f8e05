/* Puts a thread's Python frames in their places among its native ones. */
#pragma once

#include "model/stacks/live-runtime.h"

/* The frames that one call of the evaluator runs. */
struct evaluator_call {
	u64 place;  /* an address in its frame on the C stack, or 0 */
	size_t end; /* of its frames in the stack's list */
};

/* Both are innermost first. */
struct python_stack {
	u64_vec frames;
	VEC(struct evaluator_call) calls;
	bool is_cut;
};

/* Returns false, and changes nothing, if the native stack cannot be the one that runs them. */
bool python_stack__splice(const struct python_stack *python, const struct address_space *space,
			  const struct native_stack *native);
