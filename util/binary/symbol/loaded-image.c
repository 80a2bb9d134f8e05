#include "binary/symbol/loaded-image.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "base/file.h"
#include "binary/symbol/elf-file.h"

#define LARGEST_IMAGE (1ULL << 30)
#define MOST_SEGMENTS 64
#define MOST_DYNAMIC_ENTRIES 512

enum {
	TEXT = 1,
	SYMBOLS,
	SYMBOL_NAMES,
	NAMES,
	NR_SECTIONS
};

struct image {
	int memory;
	u64 bias;
	Elf64_Ehdr header;
	Elf64_Phdr segments[MOST_SEGMENTS];
	Elf64_Shdr sections[NR_SECTIONS];
	struct strbuf bytes;
};

static bool read_memory(const struct image *image, void *bytes, u64 size, u64 address)
{
	return pread(image->memory, bytes, size, (off_t)address) == (ssize_t)size;
}

static bool read_headers(struct image *image, u64 address)
{
	Elf64_Ehdr *header = &image->header;

	return read_memory(image, header, sizeof(*header), address) &&
	       memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
	       header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_phnum <= MOST_SEGMENTS &&
	       read_memory(image, image->segments, header->e_phnum * sizeof(Elf64_Phdr),
			   address + header->e_phoff);
}

static bool copy_segments(struct image *image, u64 address)
{
	for (size_t i = 0; i < image->header.e_phnum; i++) {
		const Elf64_Phdr *segment = &image->segments[i];
		u64 end = segment->p_offset + segment->p_filesz;

		if (segment->p_type != PT_LOAD || segment->p_flags & PF_W)
			continue;
		if (!image->bytes.len)
			image->bias = address - (segment->p_vaddr - segment->p_offset);
		if (segment->p_offset > LARGEST_IMAGE || segment->p_filesz > LARGEST_IMAGE)
			return false;
		strbuf__fill(&image->bytes, '\0', end - MIN(end, image->bytes.len));
		if (!read_memory(image, image->bytes.data + segment->p_offset, segment->p_filesz,
				 image->bias + segment->p_vaddr))
			return false;
		if (segment->p_flags & PF_X)
			image->sections[TEXT] = (Elf64_Shdr){ .sh_type = SHT_PROGBITS,
							      .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
							      .sh_addr = segment->p_vaddr,
							      .sh_offset = segment->p_offset,
							      .sh_size = segment->p_filesz };
	}
	return image->sections[TEXT].sh_size && image->bytes.len >= sizeof(Elf64_Ehdr);
}

/* Of a table that the dynamic section points to; or 0. Some loaders relocate those pointers. */
static u64 table_offset(const struct image *image, u64 pointer)
{
	u64 address = pointer >= image->bias ? pointer - image->bias : pointer;

	for (size_t i = 0; i < image->header.e_phnum; i++) {
		const Elf64_Phdr *segment = &image->segments[i];

		if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) &&
		    address - segment->p_vaddr < segment->p_filesz)
			return address - segment->p_vaddr + segment->p_offset;
	}
	return 0;
}

static bool points_to_table(s64 tag)
{
	return tag == DT_STRTAB || tag == DT_HASH || tag == DT_GNU_HASH || tag == DT_VERSYM ||
	       tag == DT_VERDEF || tag == DT_VERNEED || tag == DT_RELA || tag == DT_JMPREL;
}

/* Nothing gives the size of the symbol table, so it reaches to the next table. */
static void find_symbols(struct image *image, const Elf64_Phdr *dynamic)
{
	Elf64_Shdr *symbols = &image->sections[SYMBOLS], *names = &image->sections[SYMBOL_NAMES];
	Elf64_Dyn entries[MOST_DYNAMIC_ENTRIES + 1] = { 0 };
	u64 end = image->bytes.len;

	if (!read_memory(image, entries,
			 MIN(dynamic->p_filesz, MOST_DYNAMIC_ENTRIES * sizeof(*entries)),
			 image->bias + dynamic->p_vaddr))
		return;
	for (const Elf64_Dyn *entry = entries; entry->d_tag; entry++) {
		if (entry->d_tag == DT_SYMTAB)
			symbols->sh_offset = table_offset(image, entry->d_un.d_ptr);
		else if (entry->d_tag == DT_STRTAB)
			names->sh_offset = table_offset(image, entry->d_un.d_ptr);
		else if (entry->d_tag == DT_STRSZ)
			names->sh_size = entry->d_un.d_val;
	}
	for (const Elf64_Dyn *entry = entries; entry->d_tag; entry++) {
		u64 offset =
			points_to_table(entry->d_tag) ? table_offset(image, entry->d_un.d_ptr) : 0;

		if (offset > symbols->sh_offset)
			end = MIN(end, offset);
	}
	if (!symbols->sh_offset || !names->sh_offset)
		return;
	names->sh_type = SHT_STRTAB;
	symbols->sh_type = SHT_DYNSYM;
	symbols->sh_link = SYMBOL_NAMES;
	symbols->sh_entsize = sizeof(Elf64_Sym);
	symbols->sh_size = (end - symbols->sh_offset) / sizeof(Elf64_Sym) * sizeof(Elf64_Sym);
}

/* The sections that the symbols name were never loaded. */
static void move_symbols_to_text(struct image *image)
{
	const Elf64_Shdr *symbols = &image->sections[SYMBOLS];

	for (u64 at = 0; at < symbols->sh_size; at += sizeof(Elf64_Sym)) {
		char *stored = image->bytes.data + symbols->sh_offset + at;
		Elf64_Sym symbol;

		memcpy(&symbol, stored, sizeof(symbol));
		if (symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < SHN_LORESERVE)
			symbol.st_shndx = TEXT;
		memcpy(stored, &symbol, sizeof(symbol));
	}
}

static int write_image(struct image *image, u64 address)
{
	static const char *const names[] = { "", ".text", ".dynsym", ".dynstr", ".shstrtab" };
	const struct timespec long_ago[2] = { 0 };
	autoclose int fd = -1;

	if (!read_headers(image, address) || !copy_segments(image, address))
		return -1;
	for (size_t i = 0; i < image->header.e_phnum; i++) {
		if (image->segments[i].p_type == PT_DYNAMIC)
			find_symbols(image, &image->segments[i]);
	}
	move_symbols_to_text(image);
	elf_image__add_sections(&image->bytes, image->header, image->sections, names, NR_SECTIONS);
	fd = memfd_create("image", MFD_CLOEXEC);
	if (fd < 0 || write_all(fd, image->bytes.data, image->bytes.len) ||
	    fchmod(fd, S_IRUSR | S_IWUSR) || futimens(fd, long_ago))
		return -1;
	return steal_fd(&fd);
}

bool loaded_image__has_status(const struct stat *status)
{
	return !status->st_nlink && !status->st_mtim.tv_sec;
}

int loaded_image__open(int pid, u64 header)
{
	autofree char *path = xasprintf("/proc/%d/mem", pid);
	autoclose int memory = open(path, O_RDONLY | O_CLOEXEC);
	struct image image = { .memory = memory };
	int fd = memory < 0 ? -1 : write_image(&image, header);

	strbuf__free(&image.bytes);
	return fd;
}
