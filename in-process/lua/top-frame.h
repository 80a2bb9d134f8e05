/* Finds the running Lua frame, whose base the VM keeps in a different place in each state. */
#pragma once

#include "binary/unwind/unwind.h"
#include "in-process/lua/vm.h"

/* The innermost entry to the VM that runs Lua. */
struct vm_activation {
	const struct unwind_state *registers; /* as the VM's code had them */
	u64 address;			      /* in that code, or in a trace */
	bool is_leaf;			      /* the signal came right there */
	s32 state_word;
	u64 trace_base;
};

/*
 * Returns whether the running function is certain, and sets @function. Even if it is not, as
 * halfway through a call or return, it leaves walk->stack at the nearest whole frame, or broken.
 */
bool find_top_frame(const struct vm *vm, const struct vm_activation *activation,
		    struct thread_walk *walk, struct vm_function *function);
/* Whether the activation is being entered or left, so that the top frame is an outer one's. */
bool activation_is_empty(const struct vm *vm, const struct thread_walk *walk);
