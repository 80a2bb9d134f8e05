#include "model/machine/kernel-walk.h"

#include "binary/unwind/go-rules.h"

/* The index of the first return address, which follows the user's marker and the sampled one. */
static size_t start_of_walk(const struct sample *sample)
{
	size_t marker = 0;

	while (marker < sample->callchain_length && sample->callchain[marker] != PERF_CONTEXT_USER)
		marker++;
	return marker + 2;
}

static bool walk_hit_limit(const struct unwound_stack *stack)
{
	const size_t markers = 1 + (stack->sample->callchain_length &&
				    stack->sample->callchain[0] != PERF_CONTEXT_USER);

	return stack->sample->callchain_length >= stack->walk_limit + markers;
}

/* By the last address that was unwound, which a recursion has several times. */
static size_t place_by_address(const struct unwound_stack *stack)
{
	const struct sample *sample = stack->sample;
	u64 last = vec_last(stack->chain);
	size_t times = 0;

	for (size_t back = 1; back < stack->count; back++)
		times += stack->chain->items[stack->chain->len - back] == last;
	for (size_t place = start_of_walk(sample); times && place < sample->callchain_length;
	     place++) {
		if (sample->callchain[place] == last + 1 && !--times)
			return place + 1;
	}
	return 0;
}

/*
 * The walk starts at the sampled frame pointer. Returns the index in the kernel's chain of the
 * caller of the last frame that was unwound, or 0 if the walk does not lead there. The kernel may
 * have stopped before that index.
 */
static size_t place_in_walk(const struct unwound_stack *stack)
{
	const struct sample *sample = stack->sample;
	struct unwind_state reader = *stack->state;
	const struct isa *isa = reader.isa;
	u64 walked = 0;

	if (reader.last_linked_frame != stack->count)
		return 0;
	sampled_registers__get(&sample->details->user_regs, isa->sampled_as[isa->frame_pointer],
			       &walked);
	/* Go may save a frame pointer just below the stack pointer, and so outside the copy. */
	if (walked + isa->word_size == reader.stack.address && stack->count > 1)
		return place_by_address(stack);
	for (size_t links = 0; links <= stack->count; links++) {
		if (walked == reader.last_frame_pointer)
			return start_of_walk(sample) + links;
		if (!unwind_state__read(&reader, walked, &walked))
			break;
	}
	return 0;
}

enum stack_end kernel_walk__join(const struct unwound_stack *stack,
				 const struct address_space *space)
{
	const size_t startup_frames = 2;
	const struct sample *sample = stack->sample;
	size_t linked = stack->state->last_linked_frame, count = stack->count, place;

	/* So that the stack has the same root as those that the kernel alone walked. */
	if (stack->end == STACK_WHOLE && linked && count > linked &&
	    count - linked - 1 <= startup_frames)
		stack->chain->len -= count - linked - 1;
	if (stack->end != STACK_COPY_ENDED)
		return stack->end;
	place = place_in_walk(stack);
	if (!place || place >= sample->callchain_length)
		return STACK_NO_FRAME_POINTER;
	for (; place < sample->callchain_length; place++) {
		if (!space__find(space, sample->callchain[place]))
			return STACK_WHOLE;
		vec_push(stack->chain, sample->callchain[place] - 1);
	}
	return walk_hit_limit(stack) ? STACK_WALK_TOO_DEEP : STACK_WHOLE;
}

/* Returns whether it came to a root. */
static bool append_walk(const struct unwound_stack *stack, size_t place, struct code_lookup *code)
{
	const struct sample *sample = stack->sample;

	for (; place < sample->callchain_length; place++) {
		u64 address = sample->callchain[place] - 1;
		const struct unwind_rule *rule;

		if (!code->find(code, address, &rule) || !rule)
			break;
		vec_push(stack->chain, address);
		if (rule->is_outermost)
			return true;
	}
	return false;
}

static bool has_foreign_frame(const struct unwound_stack *stack, size_t first,
			      struct code_lookup *code)
{
	for (size_t i = first; i < stack->chain->len; i++) {
		const struct unwind_rule *rule;

		code->find(code, stack->chain->items[i], &rule);
		if (!rule || !(rule->is_from_go || rule->is_signal_frame))
			return true;
	}
	return false;
}

enum stack_end kernel_walk__join_goroutine(const struct unwound_stack *stack,
					   const struct unwind_rule *last, struct code_lookup *code)
{
	const struct unwind_state *state = stack->state;
	size_t unwound = stack->chain->len, place;
	bool has_switched =
		go_rule__switches_stack(last, state->isa) || stack->end == STACK_ALTERNATE;

	if (stack->end == STACK_WHOLE || stack->end == STACK_TOO_DEEP ||
	    (!has_switched && stack->end != STACK_COPY_ENDED))
		return stack->end;
	if (!stack->walk_limit)
		return STACK_GO_NOT_WALKED;
	place = place_in_walk(stack);
	if (place && append_walk(stack, place, code))
		return STACK_WHOLE;
	if (walk_hit_limit(stack))
		return STACK_GO_WALK_TOO_DEEP;
	if (!has_switched)
		return stack->end;
	/* On arm64 the kernel also stops where the goroutine's stack lies below the other. */
	if (state->last_frame_pointer &&
	    has_foreign_frame(stack, place ? unwound : unwound - stack->count, code))
		return STACK_GO_LINK_OVERWRITTEN;
	return STACK_GO_LINK_MISSING;
}
