#include "arch/assembly.h"
#include "arch/instruction.h"

#include <elf.h>

#define INSTRUCTION_SIZE 4
#define NOP 0xd503201f
#define BTI_C 0xd503245f
#define BR_X17 0xd61f0220
#define PUSH_X16_X30 0xa9bf7bf0

/* DWARF, the kernel's samples and its signal frames all number the registers alike. */
#define IN_ORDER                                                                                  \
	{                                                                                         \
		0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, \
			23, 24, 25, 26, 27, 28, 29, 30, 31, 32                                    \
	}

static const char *const sampled_names[ISA_SAMPLED_REGISTERS] = {
	"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",	 "x7",	"x8",  "x9",	    "x10", "x11",
	"x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",	    "x22", "x23",
	"x24", "x25", "x26", "x27", "x28", "x29", "lr",	 "sp",	"pc",  [46] = "vg",
};

/* 0, which is no instruction, outside the code. */
static u32 instruction_at(const struct code_bytes *code, size_t offset)
{
	return offset < code->size && code->size - offset >= INSTRUCTION_SIZE ?
		       load_u32(code->bytes + offset) :
		       0;
}

/* Of "adrp x16, PAGE; ldr x17, [x16, OFFSET]" at @offset, or else 0. */
static u64 slot_loaded_at(const struct code_bytes *code, size_t offset)
{
	u32 adrp = instruction_at(code, offset);
	u32 load = instruction_at(code, offset + INSTRUCTION_SIZE);

	if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
		return 0;
	return ((code->address + offset) & ~0xfffULL) + (arm64_adr_distance(adrp) << 12) +
	       (load >> 10 & 0xfff) * sizeof(u64);
}

/* Branch protection adds a landing pad before a stub, or a check of the slot before its jump. */
static void decode_plt(const struct plt_section *section, struct plt_visitor *visitor)
{
	const struct code_bytes *code = &section->code;
	const size_t longest_stub = 24;

	for (size_t offset = 0; offset < code->size; offset += INSTRUCTION_SIZE) {
		u64 slot = slot_loaded_at(code, offset);
		size_t start = offset, end = offset;

		if (!slot)
			continue;
		if (instruction_at(code, offset - INSTRUCTION_SIZE) == BTI_C)
			start -= INSTRUCTION_SIZE;
		while (end - start < longest_stub && instruction_at(code, end) != BR_X17)
			end += INSTRUCTION_SIZE;
		do
			end += INSTRUCTION_SIZE;
		while (end - start < longest_stub && instruction_at(code, end) == NOP);
		visitor->stub(visitor, code->address + start, (u32)(end - start), slot);
	}
}

/*
 * The PLT's header, which has no table, pushes x16 and the link register, and jumps to the resolver
 * four instructions later. glibc's table for that counts from below the two.
 */
static u32 pushed_by_plt(const struct code_bytes *function, u64 address, s32 link_slot)
{
	const u32 pair = 2 * sizeof(u64);
	size_t push;

	if (link_slot)
		return link_slot == sizeof(u64) ? pair : 0;
	push = instruction_at(function, 0) == BTI_C ? INSTRUCTION_SIZE : 0;
	return instruction_at(function, push) == PUSH_X16_X30 &&
			       address - (function->address + push) - 1 < 4ULL * INSTRUCTION_SIZE ?
		       pair :
		       0;
}

/* "add x29, sp, #N", which is also how "mov x29, sp" is encoded. */
static bool may_set_frame_pointer(const u8 *code, size_t size)
{
	for (size_t i = 0; i + INSTRUCTION_SIZE <= size; i += INSTRUCTION_SIZE) {
		if ((load_u32(code + i) & 0xff8003ff) == 0x910003fd)
			return true;
	}
	return false;
}

/* x8 keeps the call's number: exit, exit_group, execve or execveat. */
static bool may_be_leaving_program(const u64 *registers)
{
	u64 number = registers[8];

	return number == 93 || number == 94 || number == 221 || number == 281;
}

const struct isa isa_arm64 = {
	.assembly = &assembly_arm64,
	.elf_machine = EM_AARCH64,
	.word_size = 8,
	.sampled_names = sampled_names,

	.has_mapping_symbols = true,
	.global_data_relocation = R_AARCH64_GLOB_DAT,
	.ifunc_relocation = R_AARCH64_IRELATIVE,
	.decode_plt = decode_plt,

	.nr_registers = 33,
	.stack_pointer = 31,
	.frame_pointer = 29,
	.program_counter = 32,
	.return_column = 30,
	.callee_saved = REGISTER_BIT(30) - REGISTER_BIT(19),
	.sampled_as = IN_ORDER,
	.call_arguments = { 0, 1, 2 },
	.signs_return_addresses = true,
	/* mov x8, #SYS_rt_sigreturn; svc #0. The vdso has had no tables for it since Linux 5.8. */
	.signal_return = { "\x68\x11\x80\xd2\x01\0\0\xd4", 8, 312, IN_ORDER },
	.pushed_by_plt = pushed_by_plt,
	.decode = arm64_decode,
	.may_set_frame_pointer = may_set_frame_pointer,
	.may_be_leaving_program = may_be_leaving_program,
};
