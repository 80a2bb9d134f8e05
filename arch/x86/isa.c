#include "arch/assembly.h"
#include "arch/hotspot.h"
#include "arch/instruction.h"

#include <elf.h>
#include <errno.h>

/* As perf_event_open numbers them, whatever the host. */
enum {
	AX,
	BX,
	CX,
	DX,
	SI,
	DI,
	BP,
	SP,
	IP,
	R8 = 16,
	R9,
	R10,
	R11,
	R12,
	R13,
	R14,
	R15
};

static const char
	*const
		sampled_names[ISA_SAMPLED_REGISTERS] = {
			"AX",	 "BX",	  "CX",	   "DX",	  "SI",	   "DI",    "BP",
			"SP",	 "IP",	  "FLAGS", "CS",	  "SS",	   "DS",    "ES",
			"FS",	 "GS",	  "R8",	   "R9",	  "R10",   "R11",   "R12",
			"R13",	 "R14",	  "R15",   [32] = "XMM0", "XMM0",  "XMM1",  "XMM1",
			"XMM2",	 "XMM2",  "XMM3",  "XMM3",	  "XMM4",  "XMM4",  "XMM5",
			"XMM5",	 "XMM6",  "XMM6",  "XMM7",	  "XMM7",  "XMM8",  "XMM8",
			"XMM9",	 "XMM9",  "XMM10", "XMM10",	  "XMM11", "XMM11", "XMM12",
			"XMM12", "XMM13", "XMM13", "XMM14",	  "XMM14", "XMM15", "XMM15",
		};

/* Where the section does not say: the short stubs are a jump and two bytes of padding. */
static u32 stub_size(const struct plt_section *section)
{
	const u8 *bytes = section->code.bytes;
	bool is_short = section->code.size >= 8 && bytes[0] == 0xff &&
			(bytes[6] == 0x66 || bytes[6] == 0xcc);

	if (section->entry_size == 8 || section->entry_size == 16)
		return (u32)section->entry_size;
	return is_short ? 8 : 16;
}

/* Finds each stub's "jmp *slot", whichever linker made it and whatever comes before it. */
static void decode_stubs(const struct plt_section *section, struct plt_visitor *visitor, bool is_64)
{
	const size_t jump_size = 6;
	u32 size = stub_size(section);

	for (size_t offset = 0; offset + size <= section->code.size; offset += size) {
		const u8 *code = section->code.bytes + offset;
		u64 address = section->code.address + offset;

		for (size_t i = 0; i + jump_size <= size; i++) {
			u64 displacement = (u64)(s64)(s32)load_u32(code + i + 2);
			u64 slot;

			if (code[i] == 0xff && code[i + 1] == 0x25)
				slot = is_64 ? address + i + jump_size + displacement :
					       (u32)displacement;
			else if (code[i] == 0xff && code[i + 1] == 0xa3 && !is_64)
				slot = (u32)(section->offset_base + displacement);
			else
				continue;
			if (visitor->stub(visitor, address, size, slot))
				break;
		}
	}
}

static void decode_64_bit_plt(const struct plt_section *section, struct plt_visitor *visitor)
{
	decode_stubs(section, visitor, true);
}

static void decode_32_bit_plt(const struct plt_section *section, struct plt_visitor *visitor)
{
	decode_stubs(section, visitor, false);
}

/* Each looks for both encodings of the move from the stack pointer. */
static bool may_set_rbp(const u8 *code, size_t size)
{
	return memmem(code, size, "\x48\x89\xe5", 3) || memmem(code, size, "\x48\x8b\xec", 3);
}

static bool may_set_ebp(const u8 *code, size_t size)
{
	return memmem(code, size, "\x89\xe5", 2) || memmem(code, size, "\x8b\xec", 2);
}

/* The call's number is not among the registers. Its result is -ENOSYS until it returns. */
static bool is_in_system_call(const u64 *registers)
{
	return (s32)registers[0] == -ENOSYS;
}

const struct isa isa_x86_64 = {
	.assembly = &assembly_x86_64,
	.elf_machine = EM_X86_64,
	.word_size = 8,
	.sampled_names = sampled_names,

	.global_data_relocation = R_X86_64_GLOB_DAT,
	.ifunc_relocation = R_X86_64_IRELATIVE,
	.decode_plt = decode_64_bit_plt,

	.nr_registers = 17,
	.stack_pointer = 7,
	.frame_pointer = 6,
	.program_counter = 16,
	.return_column = 16,
	.callee_saved = 1 << 3 | 1 << 6 | 1 << 12 | 1 << 13 | 1 << 14 | 1 << 15,
	.sampled_as = { AX, DX, CX, BX, SI, DI, BP, SP, R8, R9, R10, R11, R12, R13, R14, R15, IP },
	.call_arguments = { 5, 4, 1 },
	/* mov $SYS_rt_sigreturn, %rax; syscall */
	.signal_return = { "\x48\xc7\xc0\x0f\0\0\0\x0f\x05",
			   9,
			   40,
			   { 8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7, 16 } },
	.decode = x86_64_decode,
	.hotspot = &hotspot_x86_64,
	.may_set_frame_pointer = may_set_rbp,
	.may_be_leaving_program = is_in_system_call,
};

const struct isa isa_i386 = {
	.assembly = &assembly_i386,
	.elf_machine = EM_386,
	.word_size = 4,
	.sampled_names = sampled_names,

	.global_data_relocation = R_386_GLOB_DAT,
	.ifunc_relocation = R_386_IRELATIVE,
	.stubs_use_offset_base = true,
	.decode_plt = decode_32_bit_plt,

	.nr_registers = 9,
	.stack_pointer = 4,
	.frame_pointer = 5,
	.program_counter = 8,
	.return_column = 8,
	.callee_saved = 1 << 3 | 1 << 5 | 1 << 6 | 1 << 7,
	.sampled_as = { AX, CX, DX, BX, SP, BP, SI, DI, IP },
	.decode = i386_decode,
	.may_set_frame_pointer = may_set_ebp,
	.may_be_leaving_program = is_in_system_call,
};
