#include "model/stacks/stack-health.h"

void stack_health__keep(struct stack_health *health, u64 number, const struct stack *stack,
			const struct call_chain *chain, struct resolver *resolver,
			const struct thread_snapshot *thread)
{
	struct surveyed_sample *sample = survey__add(&health->survey, number, stack->links.len);

	sample->chain = (struct call_chain){ .origin = chain->origin, .attr = chain->attr };
	sample->end = stack->end;
	sample->language = thread->language;
	for (size_t i = 0; i < sample->depth; i++)
		sample->frames[i] = resolver__locate(resolver, thread, stack->links.items[i].flags,
						     stack->links.items[i].ip);
}

void stack_health__count_wait(struct stack_health *health, const struct sample *wait)
{
	size_t length = wait->callchain_length;
	u64 end = length ? wait->callchain[length - 1] - CUT_STACK_MARKER : STACK_WHOLE;

	health->waited_ns[end < NR_STACK_ENDS ? end : STACK_WHOLE] += wait->period;
}

void stack_health__merge(struct stack_health *health, struct stack_health *part)
{
	for (size_t end = 0; end < NR_STACK_ENDS; end++) {
		health->ends[end] += part->ends[end];
		health->waited_ns[end] += part->waited_ns[end];
	}
	survey__merge(&health->survey, &part->survey);
	stack_health__free(part);
}

void stack_health__free(struct stack_health *health)
{
	survey__free(&health->survey);
	*health = (struct stack_health){ 0 };
}
