/* How LuaJIT's VM uses this processor. The Lua module is built only for hosts with this file. */
#pragma once

#include <ucontext.h>

#include "arch/isa.h"

#if !defined(__x86_64__) || !defined(__LP64__)
#error "only the 64-bit VM is known"
#endif

#define VM_ISA (&isa_x86_64)
#define VM_DESCRIPTION "LuaJIT 2.1 for x86-64 with GC64"

/* Registers, by their DWARF numbers. */
enum {
	SP = 7,
	IP = 16,
	/* The interpreter's. */
	BASE = 1,    /* rdx */
	PC = 3,	     /* rbx; while returning, the frame's link */
	SCRATCH = 6, /* rbp; across a call to C, the base or the thread */
};
/* A trace uses r12 and r13, which the VM's frame does not save. */
#define SAVED_BY_VM (1 << 3 | 1 << 6 | 1 << 14 | 1 << 15)

/* The frame that each entry to the VM makes on the host's stack. */
enum {
	C_FRAME_NR_RESULTS = 8, /* negative if it only protects C code, and runs no Lua */
	C_FRAME_THREAD = 16,
	C_FRAME_PREVIOUS = 32, /* of the same thread */
};
/* How far the VM's subroutines move the stack pointer. */
#define SUBROUTINE_DEPTH 16

/*
 * The VM's code has the handlers of Lua's instructions first. Then come those that call a C
 * function, within this distance of their return address, and then the subroutines and the
 * built-ins.
 */
#define C_CALL_BEFORE 72
#define C_CALL_AFTER 40

static inline u64 interrupted_register(const ucontext_t *context, size_t number)
{
	static const int by_dwarf_number[] = { REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
					       REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
					       REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP };

	return (u64)context->uc_mcontext.gregs[by_dwarf_number[number]];
}

/* The next function reads so much on either side of @here. */
#define FRAME_CODE_REACH 16

/* In the VM's prologue or epilogue: how many bytes lie below the return address. Or else -1. */
static inline int partial_frame_size(const char *here)
{
	/* push %rbx, %r15 and %r14; sub $40, %rsp. An FFI callback's stub pushes %rbp itself. */
	static const char prologue[] = "\x53\x41\x57\x41\x56\x48\x83\xec\x28";
	/* add $40, %rsp; pop %r14, %r15, %rbx and %rbp */
	static const char epilogue[] = "\x48\x83\xc4\x28\x41\x5e\x41\x5f\x5b\x5d";
	static const int in_prologue[] = { -1, 0, 1, 3, 5 }, in_epilogue[] = { 10, 9, 8, 6, 4 };

	for (int pushed = 0; pushed < (int)ARRAY_SIZE(in_prologue); pushed++) {
		if (memcmp(here - in_prologue[pushed], prologue, sizeof(prologue) - 1) == 0 ||
		    memcmp(here - in_epilogue[pushed], epilogue, sizeof(epilogue) - 1) == 0)
			return pushed * 8;
	}
	return -1;
}
