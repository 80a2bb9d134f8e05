/*
 * What reading a program takes to know about its processor. Every ISA is built on every host, so
 * that a recording opens anywhere. Registers go by their DWARF numbers unless said otherwise.
 */
#pragma once

#include "base/compiler.h"

#define ISA_MOST_REGISTERS 33
#define ISA_SAMPLED_REGISTERS 64
#define REGISTER_BIT(number) (1ULL << (number))

/* Linux has pages of 4, 16 or 64 KiB, and a recording does not say which. */
#define SMALLEST_PAGE 4096ULL
#define for_each_page_size(size) for (u64 size = SMALLEST_PAGE; size <= 65536; size *= 4)

struct code_bytes {
	const u8 *bytes;
	size_t size;
	u64 address; /* of the first byte */
};

struct plt_section {
	struct code_bytes code;
	u64 entry_size;	 /* as its header says, or 0 */
	u64 offset_base; /* for stubs that jump relative to the global offset table */
};

struct plt_visitor {
	/* Returns false if no relocation fills @slot, so that the bytes were not the stub's jump.
	 */
	bool (*stub)(struct plt_visitor *visitor, u64 address, u32 size, u64 slot);
};

/* The code that a signal handler returns to, and where it finds the interrupted registers. */
struct signal_return {
	const char *code; /* NULL if only unwind tables tell */
	u8 code_size;
	u16 context_offset; /* from the stack pointer */
	u8 context[ISA_MOST_REGISTERS];
};

struct isa {
	u16 elf_machine;
	u8 word_size;
	const char *const *sampled_names; /* by the kernel's numbers, with gaps; or NULL */
	const struct assembly *assembly;  /* see assembly.h */

	/* Symbols. */
	bool has_mapping_symbols; /* such as "$x", which say where code and data begin */
	u64 function_mode_bits;	  /* of a function's symbol, which are not part of its address */
	/* The relocations that fill a stub's slot outside the PLT's own list. */
	u32 global_data_relocation, ifunc_relocation;
	bool stubs_use_offset_base;
	/* If NULL, the stubs follow a header, in the order of their relocations. */
	void (*decode_plt)(const struct plt_section *section, struct plt_visitor *visitor);
	u8 plt_header_size, plt_stub_size;

	/* Unwinding; all zeroes where we cannot. */
	u8 nr_registers;
	u8 stack_pointer, frame_pointer, program_counter;
	u8 return_column;		   /* the link register, or else the program counter */
	u64 callee_saved;		   /* a bit for each register */
	u8 sampled_as[ISA_MOST_REGISTERS]; /* the kernel's number for each */
	u8 call_arguments[3];	     /* the first of a system call, which it leaves as they are */
	bool signs_return_addresses; /* in the bits above the highest address */
	struct signal_return signal_return;
	/*
	 * What lazy binding has pushed by @address and no rule counts; or NULL if it never does
	 * that.
	 * @link_slot is where the rule finds the link register, from the frame address, or 0.
	 */
	u32 (*pushed_by_plt)(const struct code_bytes *function, u64 address, s32 link_slot);
	/* For code without tables. See arch/instruction.h. */
	struct decoded_instruction (*decode)(const struct code_bytes *code);
	/* Whether anything in the code reads as the instruction that sets the frame pointer. */
	bool (*may_set_frame_pointer)(const u8 *code, size_t size);
	/* Whether a thread with these registers may be inside execve or exit. */
	bool (*may_be_leaving_program)(const u64 *registers);
	const struct hotspot_isa *hotspot; /* see hotspot.h; or NULL */
};

extern const struct isa isa_x86_64, isa_i386, isa_arm64, isa_arm, isa_riscv;

/* Each returns NULL for a processor that we know nothing of. */
const struct isa *isa__of_elf(unsigned int elf_machine);
/* For a program on a machine that uname calls @machine, such as "x86_64". */
const struct isa *isa__of_machine(const char *machine, bool is_32_bit);

static inline bool isa__can_unwind(const struct isa *isa)
{
	return isa && isa->nr_registers;
}

/*
 * Whether a call leaves the return address in a register. A function then saves it, with the frame
 * pointer, anywhere in its frame, and a leaf need not save it at all.
 */
static inline bool isa__has_link_register(const struct isa *isa)
{
	return isa->return_column != isa->program_counter;
}

/* For a register by the kernel's number, as perf prints it. */
const char *sampled_register_name(const char *machine, unsigned int number);
