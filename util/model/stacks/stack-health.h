/* What share of a recording's stacks is incomplete, and what mends it. All zeroes has seen none. */
#pragma once

#include "model/stacks/stack.h"
#include "model/stacks/survey.h"

#define FEWEST_STACKS_WARNED_OF 8

struct stack_health {
	u64 ends[NR_STACK_ENDS]; /* how many stacks say that they ended so */
	/* One wait can be most of a profile, so these are judged by their length too. */
	u64 waited_ns[NR_STACK_ENDS];
	struct survey survey; /* for the faults that show only in unwind tables */
};

void stack_health__keep(struct stack_health *health, u64 number, const struct stack *stack,
			const struct call_chain *chain, struct resolver *resolver,
			const struct thread_snapshot *thread);
void stack_health__count_wait(struct stack_health *health, const struct sample *wait);
/* Moves all of @part over. */
void stack_health__merge(struct stack_health *health, struct stack_health *part);
/* Says nothing when all, or very nearly all, is well. */
void stack_health__warn(const struct stack_health *health);
void stack_health__free(struct stack_health *health);

/* For a stack that has been walked, of the sample with this number. */
static inline void stack_health__count(struct stack_health *health, u64 number,
				       const struct stack *stack, const struct call_chain *chain,
				       struct resolver *resolver,
				       const struct thread_snapshot *thread)
{
	health->ends[stack->end]++;
	if (survey__offer(&health->survey, number))
		stack_health__keep(health, number, stack, chain, resolver, thread);
}
