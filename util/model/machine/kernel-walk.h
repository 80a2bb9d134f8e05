/* Continues a stack that was unwound from a copy with the kernel's walk of its frame pointers. */
#pragma once

#include "binary/unwind/unwind.h"
#include "format/abi/sample.h"
#include "model/machine/space.h"

struct unwound_stack {
	const struct sample *sample;
	struct unwind_state *state;
	u64_vec *chain;
	size_t count; /* so many addresses at its end were unwound */
	enum stack_end end;
	size_t walk_limit; /* in frames; 0 if the kernel did not walk */
};

/* Each appends to the chain, and returns how the stack ends then. This one believes the walk. */
enum stack_end kernel_walk__join(const struct unwound_stack *stack,
				 const struct address_space *space);
/* For a stack whose last frame is Go's, with this rule. It is whole only if it gets to a root. */
enum stack_end kernel_walk__join_goroutine(const struct unwound_stack *stack,
					   const struct unwind_rule *last,
					   struct code_lookup *code);
