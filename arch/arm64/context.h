/* A thread's own registers, by their DWARF numbers. */
#pragma once

#include <ucontext.h>

#include "base/integers.h"

/* Returns the stack pointer. */
static inline u64 context__registers(const ucontext_t *context, u64 *registers)
{
	const size_t general = 31;

	for (size_t number = 0; number < general; number++)
		registers[number] = context->uc_mcontext.regs[number];
	registers[general] = context->uc_mcontext.sp;
	registers[general + 1] = context->uc_mcontext.pc;
	return context->uc_mcontext.sp;
}
