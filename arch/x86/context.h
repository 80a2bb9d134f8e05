/* A thread's own registers, by their DWARF numbers. */
#pragma once

#include <ucontext.h>

#include "base/integers.h"

/* Returns the stack pointer. */
static inline u64 context__registers(const ucontext_t *context, u64 *registers)
{
	static const u8 places[] = { REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
				     REG_RBP, REG_RSP, REG_R8,	REG_R9,	 REG_R10, REG_R11,
				     REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP };

	for (size_t number = 0; number < sizeof(places); number++)
		registers[number] = (u64)context->uc_mcontext.gregs[places[number]];
	return (u64)context->uc_mcontext.gregs[REG_RSP];
}
