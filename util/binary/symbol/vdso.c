#include "binary/symbol/vdso.h"

#include <link.h>
#include <sys/auxv.h>

#include "arch/host.h"
#include "base/text.h"

static void read_own_vdso(struct strbuf *image)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the address as a number
	const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);

	/* The section headers come last. */
	if (header)
		strbuf__add(image, header,
			    header->e_shoff + (size_t)header->e_shnum * header->e_shentsize);
}

struct elf_file *vdso__open_running(const char *name)
{
	STRBUF(image);

	if (str_equal(name, VDSO32_NAME))
		arch_read_32_bit_vdso(&image);
	else
		read_own_vdso(&image);
	return elf_file__from_memory(&image, name);
}
