/* From a call chain to a stack of frames. The rules for what is missing from a stack are here. */
#pragma once

#include "model/stacks/chain.h"
#include "model/stacks/resolver.h"

struct stack_rules {
	u32 max_depth;		 /* in real frames, from the innermost */
	bool skips_unnamed;	 /* leave out the frames that have no symbol */
	bool marks_kernel_limit; /* with a marker, as other cuts are; upstream's text has none */
	/*
	 * For views that know a sample by its stack alone: the sampled address is the first frame,
	 * so that Self is the same in all, and every cut is marked.
	 */
	bool stands_alone;
};

/* An address of a chain, with a cpumode and the ADDRESS_* flags. */
struct chain_link {
	u64 ip;
	u8 flags;
};

/* One thread's scratch space. All zeroes is ready for use. */
struct stack {
	u32_vec frames; /* leaf first */
	enum stack_end end;
	VEC(struct chain_link) links; /* the real frames */
};

/* The two steps of making a stack. This one fills in @links and @end. */
void stack__walk(struct stack *stack, struct resolver *resolver,
		 const struct thread_snapshot *thread, const struct call_chain *chain,
		 const struct stack_rules *rules);
void stack__resolve(struct stack *stack, struct resolver *resolver,
		    const struct thread_snapshot *thread, const struct sample *sample,
		    const struct stack_rules *rules, bool with_inlines);
void stack__free(struct stack *stack);
