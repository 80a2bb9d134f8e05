#include "unwind/registers.h"

#include <elf.h>
#include <fnmatch.h>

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

static const struct unwind_arch x86_64 = {
	.elf_machine = EM_X86_64,
	.word_size = 8,
	.nr_registers = 17,
	.stack_pointer = 7,
	.frame_pointer = 6,
	.program_counter = 16,
	.syscall_result = 0,
	.callee_saved = 1 << 3 | 1 << 6 | 1 << 12 | 1 << 13 | 1 << 14 | 1 << 15,
	.sampled_as = { AX, DX, CX, BX, SI, DI, BP, SP, R8, R9, R10, R11, R12, R13, R14, R15, IP },
};

static const struct unwind_arch x86_32 = {
	.elf_machine = EM_386,
	.word_size = 4,
	.nr_registers = 9,
	.stack_pointer = 4,
	.frame_pointer = 5,
	.program_counter = 8,
	.syscall_result = 0,
	.callee_saved = 1 << 3 | 1 << 5 | 1 << 6 | 1 << 7,
	.sampled_as = { AX, CX, DX, BX, SP, BP, SI, DI, IP },
};

const struct unwind_arch *unwind_arch__find(const char *machine, bool is_32_bit)
{
	if (strcmp(machine, "x86_64") == 0 || fnmatch("i?86", machine, 0) == 0)
		return is_32_bit ? &x86_32 : &x86_64;
	return NULL;
}

bool unwind_arch__may_set_frame_pointer(const struct unwind_arch *arch, const void *code,
					size_t size)
{
	/* Both encodings of "mov %rsp, %rbp". The 32-bit ones lack the first byte. */
	size_t skipped = arch == &x86_32;

	return memmem(code, size, &"\x48\x89\xe5"[skipped], 3 - skipped) ||
	       memmem(code, size, &"\x48\x8b\xec"[skipped], 3 - skipped);
}
