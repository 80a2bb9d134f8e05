#include <elf.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "arch/host.h"
#include "base/file.h"

#ifdef __x86_64__
/*
 * Only a 32-bit process has the 32-bit vdso, and the profiled one may be gone. This is the whole of
 * a program that prints its own, so that building needs no 32-bit libraries.
 */
extern const u8 vdso_printer[], vdso_printer_end[];
__asm__(".pushsection .rodata\n"
	".code32\n"
	".globl vdso_printer, vdso_printer_end\n" /* link-time optimization moves their user away */
	"vdso_printer:\n"
	"1:	pop %eax; test %eax, %eax; jnz 1b\n" /* past the arguments */
	"2:	pop %eax; test %eax, %eax; jnz 2b\n" /* and the environment */
	"3:	pop %eax; pop %ecx; test %eax, %eax; jz 4f\n"
	"	cmp $33, %eax; jne 3b\n"				     /* AT_SYSINFO_EHDR */
	"	movzwl 48(%ecx), %edx; imul $40, %edx; add 32(%ecx), %edx\n" /* its size */
	"	mov $4, %eax; mov $1, %ebx; int $0x80\n"		     /* write */
	"4:	mov $1, %eax; xor %ebx, %ebx; int $0x80\n"		     /* exit */
	"vdso_printer_end:\n"
	".code64\n"
	".popsection");

static int write_vdso_printer(int fd)
{
	const Elf32_Addr base = 0x8048000;
	const size_t code_size = (uintptr_t)vdso_printer_end - (uintptr_t)vdso_printer;
	struct {
		Elf32_Ehdr file;
		Elf32_Phdr segment;
	} headers = {
		.file = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB,
				       EV_CURRENT },
			  .e_type = ET_EXEC,
			  .e_machine = EM_386,
			  .e_version = EV_CURRENT,
			  .e_entry = base + sizeof(headers),
			  .e_phoff = sizeof(Elf32_Ehdr),
			  .e_ehsize = sizeof(Elf32_Ehdr),
			  .e_phentsize = sizeof(Elf32_Phdr),
			  .e_phnum = 1 },
		.segment = { .p_type = PT_LOAD,
			     .p_vaddr = base,
			     .p_filesz = (Elf32_Word)(sizeof(headers) + code_size),
			     .p_memsz = (Elf32_Word)(sizeof(headers) + code_size),
			     .p_flags = PF_R | PF_X },
	};

	return write_all(fd, &headers, sizeof(headers)) ?: write_all(fd, vdso_printer, code_size);
}

void arch_read_32_bit_vdso(struct strbuf *image)
{
	autoclose int program = memfd_create("perf-read-vdso32", MFD_CLOEXEC);
	autoclose int output = memfd_create("vdso32", MFD_CLOEXEC);
	autofree char *path = xasprintf("/proc/self/fd/%d", program);
	char *const arguments[] = { path, NULL };
	posix_spawn_file_actions_t actions;
	pid_t child;

	if (program < 0 || output < 0 || write_vdso_printer(program))
		return;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	if (posix_spawn(&child, path, &actions, NULL, arguments, arguments + 1) == 0)
		waitpid(child, NULL, 0);
	posix_spawn_file_actions_destroy(&actions);
	if (lseek(output, 0, SEEK_SET) || file_read_fd(output, image))
		strbuf__clear(image);
}
#else
void arch_read_32_bit_vdso(struct strbuf *image)
{
}
#endif
