#include "binary/unwind/unwind.h"

/* With every vector and matrix register saved, it is about 12 KB. */
#define LARGEST_SIGNAL_FRAME (16U << 10)

/* The start-up code's frames, which lie above a root, are smaller than this together. */
#define SEARCHED_ABOVE_ROOT 256

enum step {
	STEP_TAKEN,
	STEP_AT_ROOT,
	STEP_STUCK
};

static inline bool find_cfa(struct unwind_state *state, const struct unwind_rule *rule, u64 *cfa)
{
	if (unlikely(rule->cfa_expression.length))
		return expression__evaluate(rule->expressions, rule->cfa_expression, state, NULL,
					    cfa);
	if (likely(unwind_state__register(state, rule->cfa_register, cfa))) {
		*cfa += (u64)(s64)rule->cfa_offset;
		return true;
	}
	/* The callee was crossed by frame pointer, which does not tell the stack pointer. */
	if (!rule->frame_record || !unwind_state__register(state, state->isa->frame_pointer, cfa))
		return false;
	*cfa -= (u64)(s64)rule->frame_record;
	return true;
}

static inline bool restore(struct unwind_state *state, const struct unwind_rule *rule,
			   const struct saved_register *saved, u64 cfa, u64 *value)
{
	u64 place = cfa + (u64)(s64)saved->offset;

	if (unlikely(saved->expression.length) &&
	    !expression__evaluate(rule->expressions, saved->expression, state, &cfa, &place))
		return false;
	if (unlikely(saved->is_value)) {
		*value = place;
		return true;
	}
	/* In an epilogue the slot lies below the stack pointer, and the register is restored
	 * already. */
	if (unlikely(place < state->stack.address) && saved->number != state->isa->program_counter)
		return unwind_state__register(state, saved->number, value);
	return unwind_state__read(state, place, value);
}

/* The call has overwritten the caller's own link register. */
static void return_through_link_register(struct unwind_state *state)
{
	const struct isa *isa = state->isa;
	u64 address = 0;

	if (unwind_state__register(state, isa->return_column, &address))
		state->known |= REGISTER_BIT(isa->program_counter);
	state->known &= ~REGISTER_BIT(isa->return_column);
	state->registers[isa->program_counter] = address & ~state->signature_bits;
}

static inline bool step_by_rule(struct unwind_state *state, const struct unwind_rule *rule)
{
	const struct isa *isa = state->isa;
	u64 untouched = (isa->callee_saved | REGISTER_BIT(isa->return_column)) &
			~REGISTER_BIT(isa->program_counter);
	u64 known = (state->known & untouched) | REGISTER_BIT(isa->stack_pointer);
	u64 old_stack_pointer = state->registers[isa->stack_pointer];
	u64 copy[ISA_MOST_REGISTERS], *caller = state->registers, cfa;

	if (!find_cfa(state, rule, &cfa))
		return false;
	/* An expression may read any of the callee's registers. */
	if (unlikely(rule->expressions))
		caller = memcpy(copy, state->registers, sizeof(copy));
	caller[isa->stack_pointer] = cfa;
	for (const struct saved_register *saved = rule->saved, *end = saved + rule->nr_saved;
	     saved < end; saved++) {
		u64 value = 0, bit = REGISTER_BIT(saved->number);

		known = likely(restore(state, rule, saved, cfa, &value)) ? known | bit :
									   known & ~bit;
		caller[saved->number] = value;
	}
	if (unlikely(caller == copy))
		memcpy(state->registers, copy, sizeof(copy));
	state->known = known;
	if (isa__has_link_register(isa) && !rule->is_signal_frame)
		return_through_link_register(state);
	/* Only a signal handler can run on another stack than its caller. */
	return state->known >> isa->program_counter & 1 &&
	       (cfa >= old_stack_pointer || rule->is_signal_frame);
}

/* A frame record is the caller's frame pointer, and above it the return address. */
static bool step_by_frame_pointer(struct unwind_state *state)
{
	const struct isa *isa = state->isa;
	/* Further than this from the stack pointer, the register holds something else. */
	const u64 largest_frame = 1 << 20;
	u64 *registers = state->registers;
	u64 frame;

	if (!unwind_state__register(state, isa->frame_pointer, &frame) || frame % isa->word_size ||
	    frame - registers[isa->stack_pointer] > largest_frame ||
	    !unwind_state__read(state, frame, &registers[isa->frame_pointer]) ||
	    !unwind_state__read(state, frame + isa->word_size, &registers[isa->program_counter]))
		return false;
	registers[isa->program_counter] &= ~state->signature_bits;
	registers[isa->stack_pointer] = frame + 2ULL * isa->word_size;
	state->known = REGISTER_BIT(isa->frame_pointer) | REGISTER_BIT(isa->program_counter);
	if (!isa__has_link_register(isa))
		state->known |= REGISTER_BIT(isa->stack_pointer);
	return true;
}

/* Takes the step only if it leads to a place that a call returns to. */
static bool try_step(struct unwind_state *state, struct code_lookup *code,
		     const struct unwind_rule *rule)
{
	struct unwind_state trial = *state;
	bool is_taken = rule ? step_by_rule(&trial, rule) : step_by_frame_pointer(&trial);

	is_taken = is_taken &&
		   code->may_be_returned_to(code, trial.registers[state->isa->program_counter]);
	if (is_taken)
		*state = trial;
	state->wanted = MAX(state->wanted, trial.wanted);
	return is_taken;
}

/* Go's rules need it only where the stack pointer is on another stack. */
static void recover_frame_pointer(struct unwind_state *state, struct code_lookup *code,
				  const struct unwind_rule *rule, u64 address)
{
	const struct isa *isa = state->isa;
	struct unwind_state recovered, caller;
	u64 stack_pointer;
	u32 size;

	if (!code->frame_size || rule->is_from_go ||
	    !unwind_rule__may_need_frame_pointer(rule, isa) ||
	    !unwind_state__register(state, isa->stack_pointer, &stack_pointer) ||
	    !code->frame_size(code, address, &size))
		return;
	recovered = *state;
	recovered.registers[isa->frame_pointer] = stack_pointer + size;
	recovered.known |= REGISTER_BIT(isa->frame_pointer);
	caller = recovered;
	if (try_step(&caller, code, rule))
		*state = recovered;
}

/* A pointer to a function looks like a return address if the function before it ends in a call. */
static bool starts_function(const struct isa *isa, struct code_lookup *code, u64 address)
{
	const struct unwind_rule *rule;

	code->find(code, address, &rule);
	if (!rule)
		rule = code->read(code, address).rule;
	return rule && unwind_rule__is_at_entry(rule, isa);
}

/* The place of the first return address just above the stack pointer, or 0. */
static u64 search_return_address(const struct unwind_state *state, struct code_lookup *code,
				 u64 *address)
{
	u64 start = state->registers[state->isa->stack_pointer];
	struct unwind_state reader = *state;

	for (u64 at = start;
	     at - start < SEARCHED_ABOVE_ROOT && unwind_state__read(&reader, at, address);
	     at += state->isa->word_size) {
		*address &= ~state->signature_bits;
		if (code->may_be_returned_to(code, *address) &&
		    !starts_function(state->isa, code, *address))
			return at;
	}
	return 0;
}

/*
 * Most return addresses on a stack are stale, but nothing has ever returned to a dead end. So one
 * that is found by searching is the true caller.
 */
static enum step step_towards_root(struct unwind_state *state, struct code_lookup *code,
				   bool is_dead_end)
{
	const struct isa *isa = state->isa;
	const struct unwind_rule *rule;
	u64 address, place = search_return_address(state, code, &address);

	if (!place)
		return is_dead_end ? STEP_AT_ROOT : STEP_STUCK;
	code->find(code, address - 1, &rule);
	if (rule ? !rule->is_outermost : !code->read(code, address).is_dead_end)
		return STEP_STUCK;
	state->registers[isa->program_counter] = address;
	state->registers[isa->stack_pointer] = place + isa->word_size;
	state->known = REGISTER_BIT(isa->program_counter);
	return STEP_TAKEN;
}

/*
 * A root need not say that it is one. Either nothing called it, and its return address was put on
 * the stack by hand, or it has nowhere to return to. @was_guessed: a frame pointer led here.
 */
static enum step step_without_table(struct unwind_state *state, struct code_lookup *code,
				    bool is_caller, bool *was_guessed)
{
	u64 address = state->registers[state->isa->program_counter], frame = 1;
	struct code_reading reading;
	enum step step;

	if (!code->read)
		return step_by_frame_pointer(state) ? STEP_TAKEN : STEP_STUCK;
	unwind_state__register(state, state->isa->frame_pointer, &frame);
	if (is_caller && (!*was_guessed || !frame) && !code->may_be_returned_to(code, address))
		return STEP_AT_ROOT;
	reading = code->read(code, address);
	*was_guessed = false;
	if (reading.rule && try_step(state, code, reading.rule))
		return STEP_TAKEN;
	if (!is_caller && reading.starts_thread)
		return STEP_AT_ROOT;
	*was_guessed = true;
	if (try_step(state, code, NULL))
		return STEP_TAKEN;
	step = is_caller ? step_towards_root(state, code, reading.is_dead_end) : STEP_STUCK;
	if (step != STEP_STUCK)
		return step;
	return step_by_frame_pointer(state) ? STEP_TAKEN : STEP_STUCK;
}

/* Moves a return address into its call. A signal handler returns to the start of a trampoline
 * instead. */
static bool find_caller(struct code_lookup *code, u64 *address, const struct unwind_rule **rule)
{
	bool is_code = code->find(code, *address - 1, rule);
	const struct unwind_rule *at_return = *rule;

	/* Not every trampoline's table covers the byte before it. */
	if (unlikely(!at_return))
		code->find(code, *address, &at_return);
	if (unlikely(at_return && at_return->is_signal_frame)) {
		*rule = at_return;
		return true;
	}
	--*address;
	return is_code;
}

/* Its frames take the place of the last address. */
static bool cross_foreign(struct unwind_state *state, struct code_lookup *code, bool is_caller,
			  u64 *addresses, size_t *count, size_t capacity, enum step *step)
{
	struct crossing crossing = { is_caller, addresses + *count - 1,
				     .room = capacity - *count + 1 };
	u64 *stack_pointers = state->stack_pointers;

	if (!code->foreign || !code->foreign->cross(code->foreign, state, &crossing))
		return false;
	for (size_t i = 1; stack_pointers && i < crossing.count; i++)
		stack_pointers[*count - 1 + i] = stack_pointers[*count - 1];
	*count += MAX(crossing.count, 1) - 1;
	*step = crossing.is_stuck ? STEP_STUCK : STEP_TAKEN;
	return true;
}

static enum stack_end why_stuck(const struct unwind_state *state, bool changed_stack)
{
	if (changed_stack)
		return STACK_ALTERNATE;
	return state->wanted ? STACK_COPY_ENDED : STACK_NO_UNWIND_DATA;
}

enum stack_end unwind_stack(struct unwind_state *state, struct code_lookup *code, u64 *addresses,
			    size_t *count)
{
	const struct isa *isa = state->isa;
	u64 address = state->registers[isa->program_counter];
	const struct unwind_rule *rule = NULL;
	size_t capacity = *count;
	bool changed_stack = false, is_caller = false, was_guessed = false;

	*count = 0;
	code->find(code, address, &rule);
	while (*count < capacity) {
		bool was_interrupted = rule && rule->is_signal_frame;
		u64 stack_pointer = state->registers[isa->stack_pointer];
		bool by_rule = rule != NULL;
		enum step step;

		if (unlikely(state->stack_pointers))
			state->stack_pointers[*count] = stack_pointer;
		addresses[(*count)++] = address;
		if (rule && rule->is_outermost)
			return STACK_WHOLE;
		state->wanted = 0;
		if (unlikely(!(state->known & REGISTER_BIT(isa->frame_pointer))) && rule)
			recover_frame_pointer(state, code, rule, address);
		if (!rule || unwind_rule__keeps_frame_pointer(rule, isa)) {
			state->last_frame_pointer = state->registers[isa->frame_pointer];
			state->last_linked_frame = *count;
		}
		if (likely(rule)) {
			step = step_by_rule(state, rule) ? STEP_TAKEN : STEP_STUCK;
			was_guessed = false;
		} else if (!cross_foreign(state, code, is_caller, addresses, count, capacity,
					  &step)) {
			step = step_without_table(state, code, is_caller, &was_guessed);
		}
		if (step != STEP_TAKEN)
			return step == STEP_AT_ROOT ? STACK_WHOLE : why_stuck(state, changed_stack);
		is_caller = !was_interrupted;
		changed_stack =
			was_interrupted &&
			state->registers[isa->stack_pointer] - stack_pointer > LARGEST_SIGNAL_FRAME;
		address = state->registers[isa->program_counter];
		if (!address)
			return by_rule ? STACK_WHOLE : STACK_NO_UNWIND_DATA;
		if (!(was_interrupted ? code->find(code, address, &rule) :
					find_caller(code, &address, &rule)))
			return STACK_NO_UNWIND_DATA;
		/* A rule that leads back to its own frame would fill the stack with it. */
		if (address == addresses[*count - 1] &&
		    stack_pointer == state->registers[isa->stack_pointer])
			return STACK_NO_UNWIND_DATA;
	}
	return STACK_TOO_DEEP;
}
