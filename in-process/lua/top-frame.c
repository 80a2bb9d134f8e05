#include "in-process/lua/top-frame.h"

static u64 register_of(const struct vm_activation *activation, u8 number)
{
	u64 value = 0;

	unwind_state__register(activation->registers, number, &value);
	return value;
}

/* A link that is left over from an earlier call seldom leads to a caller that agrees with it. */
static bool try_base(const struct vm *vm, struct thread_walk *walk, u64 base,
		     struct vm_function *function)
{
	struct lua_stack stack = walk->stack;
	struct vm_function caller;
	bool is_from_c;

	stack.base = base;
	if (!lua_stack__next(&stack, vm, function, &is_from_c) ||
	    (!is_from_c && !lua_stack__next(&stack, vm, &caller, &is_from_c)))
		return false;
	walk->stack.base = base;
	return true;
}

static bool is_calling_c(const struct vm *vm, u64 address)
{
	return address - (vm->layout->c_call_return - C_CALL_BEFORE) < C_CALL_BEFORE + C_CALL_AFTER;
}

/* A frame's slot also holds the function about to be called, and then the first result. */
static bool can_be_running(const struct vm *vm, const struct vm_activation *activation,
			   const struct vm_function *function)
{
	if (function->id == LUA_FUNCTION_ID)
		return vm__is_executing(vm, function, register_of(activation, PC));
	if (function->id == C_FUNCTION_ID)
		return is_calling_c(vm, activation->address);
	return activation->address >= vm->layout->c_call_return - C_CALL_BEFORE;
}

static bool find_in_interpreter(const struct vm *vm, const struct vm_activation *activation,
				struct thread_walk *walk, struct vm_function *function)
{
	/* The base register is also the third argument of a call. */
	const u64 bases[] = { register_of(activation, BASE), register_of(activation, SCRATCH),
			      walk->stack.base };

	for (size_t i = 0; i < ARRAY_SIZE(bases); i++) {
		if (try_base(vm, walk, bases[i], function) &&
		    (i == 0 || function->id == LUA_FUNCTION_ID) &&
		    can_be_running(vm, activation, function))
			return true;
	}
	return false;
}

/* Halfway through a call or return, the PC register tells where the caller's frame is. */
static bool fall_back_to_caller(const struct vm *vm, const struct vm_activation *activation,
				struct thread_walk *walk)
{
	u64 base = register_of(activation, BASE), link = register_of(activation, PC);
	struct vm_function caller;

	if (link >= walk->stack.bottom && link <= walk->stack.limit) {
		base = link;
	} else if (link <= walk->stack.limit - walk->stack.bottom) {
		base -= link & ~7ULL;
	} else {
		return try_base(vm, walk, lua_stack__caller_base(vm, base, link), &caller) &&
		       vm__is_executing(vm, &caller, link);
	}
	if (base != walk->stack.bottom)
		return try_base(vm, walk, base, &caller);
	walk->stack.base = base;
	return true;
}

bool find_top_frame(const struct vm *vm, const struct vm_activation *activation,
		    struct thread_walk *walk, struct vm_function *function)
{
	u64 stored_base = walk->stack.base, scratch = register_of(activation, SCRATCH);
	bool is_interpreting = activation->state_word == WORD_INTERPRETER;
	bool found;

	if (activation->trace_base)
		found = try_base(vm, walk, activation->trace_base, function);
	else if (activation->is_leaf && is_interpreting)
		found = find_in_interpreter(vm, activation, walk, function);
	else if (activation->is_leaf && activation->state_word == WORD_C)
		found = is_calling_c(vm, activation->address) &&
			try_base(vm, walk, stored_base, function);
	else
		found = try_base(vm, walk,
				 is_interpreting && scratch != walk->thread ? scratch : stored_base,
				 function);
	if (!found && !(activation->is_leaf && fall_back_to_caller(vm, activation, walk)))
		walk->stack.base = stored_base;
	return found;
}

bool activation_is_empty(const struct vm *vm, const struct thread_walk *walk)
{
	struct lua_stack stack = walk->stack;
	struct vm_function function;
	int entries_without_frames = 0, steps = 0;
	bool is_from_c;

	for (u64 frame = walk->c_frame; frame && steps++ < MOST_HOST_FRAMES;
	     frame = vm__c_frame(vm, frame + C_FRAME_PREVIOUS))
		entries_without_frames += vm__c_frame_runs_lua(vm, frame);
	for (steps = 0;
	     steps < MOST_LUA_FRAMES && lua_stack__next(&stack, vm, &function, &is_from_c); steps++)
		entries_without_frames -= is_from_c;
	return lua_stack__is_done(&stack) && entries_without_frames == 1;
}
