/* The registers of each architecture that we can unwind, by their DWARF numbers. */
#pragma once

#include "base/compiler.h"

#define UNWIND_MOST_REGISTERS 17

struct unwind_arch {
	u16 elf_machine;
	u8 word_size;
	u8 nr_registers;
	u8 stack_pointer, frame_pointer;
	u8 program_counter;		      /* also the column of the return address */
	u8 syscall_result;		      /* holds -ENOSYS during a system call */
	u32 callee_saved;		      /* a bit for each register */
	u8 sampled_as[UNWIND_MOST_REGISTERS]; /* the kernel's number for each */
};

/*
 * For a program on a machine that uname calls @machine, such as "x86_64". Returns NULL if we cannot
 * unwind it.
 */
const struct unwind_arch *unwind_arch__find(const char *machine, bool is_32_bit);
/* Whether anything in a function's code reads as the instruction that sets the frame pointer. */
bool unwind_arch__may_set_frame_pointer(const struct unwind_arch *arch, const void *code,
					size_t size);
