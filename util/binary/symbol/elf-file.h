/* An ELF file, mapped. It holds no descriptor. One thread uses it at a time. */
#pragma once

#include <gelf.h>
#include <sys/stat.h>

#include "base/build-id.h"
#include "base/clock.h"
#include "base/pool.h"
#include "base/strbuf.h"
#include "base/vec.h"

struct elf_segment {
	u64 file_offset, file_size, address, memory_size;
	bool executable;
};

struct elf_file {
	Elf *elf;
	char *path;
	const u8 *bytes; /* all of the file */
	size_t size;
	void *image; /* the same, owned, for a file that lies in memory */
	struct stat status;
	GElf_Ehdr header;
	struct build_id build_id;
	VEC(struct elf_segment) segments;
	Elf_Scn *symtab, *dynsym; /* NULL if absent or emptied */
	bool has_code;		  /* false for a separate debug file */
	bool has_debug_info;
	u64 plt_start, plt_end; /* around all sections of PLT stubs */
	str_vec inflated;	/* the contents of sections that were compressed */
};

/* Each returns NULL, with errno set, for what cannot be read or is not ELF. */
struct elf_file *elf_file__open(const char *path);
struct elf_file *elf_file__from_fd(int fd, const char *path);
/* Takes the bytes, and leaves @image empty. */
struct elf_file *elf_file__from_memory(struct strbuf *image, const char *name);
void elf_file__close(struct elf_file *file);

static inline void elf_file__close_pointer(struct elf_file **file)
{
	elf_file__close(*file);
}

/* For a local file: closes it at the end of the scope, unless it is stolen. */
#define autoelf __cleanup(elf_file__close_pointer)

/* Empty if it cannot be read. */
const char *elf_file__section_name(const struct elf_file *file, const GElf_Shdr *header);
/* NULL if there is no such section. @header is filled if it is not NULL. */
Elf_Scn *elf_file__section(const struct elf_file *file, const char *name, GElf_Shdr *header);
/* The bytes of a section as they lie in the file, or NULL. */
Elf_Data *elf_file__section_bytes(const struct elf_file *file, const char *name, GElf_Shdr *header);
/* The link-time address of a byte of the file. Returns false if no segment holds it. */
bool elf_file__address_of(const struct elf_file *file, u64 file_offset, u64 *address);

/* The reverse, for an address in a segment that is executable, or with @is_code false in any. */
bool elf_file__offset_of(const struct elf_file *file, u64 address, bool is_code, u64 *file_offset);

/*
 * Completes a file in memory that begins with room for @header. @sections start with the empty one,
 * and end with one that is filled in here, for their @names.
 */
void elf_image__add_sections(struct strbuf *image, Elf64_Ehdr header, Elf64_Shdr *sections,
			     const char *const *names, size_t count);
/* Makes libelf give out these bytes for the section. They must outlive its file. */
bool elf_section__set_bytes(Elf_Scn *section, const void *bytes, size_t size);
/* Expands them for libdw, which is slow with zlib and before 0.189 cannot read zstd. */
void elf_file__inflate_debug_sections(struct elf_file *file, struct pool *pool);
/* The file of symbols that a stripped binary carries in .gnu_debugdata, or NULL. */
struct elf_file *elf_file__open_minidebuginfo(const struct elf_file *file);
/* Like elf_file__open(), for a kernel module, which may be compressed with xz, zstd or gzip. */
struct elf_file *elf_file__open_module(const char *path);

struct build_id elf_file__file_id(const struct elf_file *file);
/* As its build id or as its file id. */
bool elf_file__has_id(const struct elf_file *file, const struct build_id *id);
/* Its build id, or the file id of one that has none. */
struct build_id elf_file__id(const struct elf_file *file);
/* Returns the file if it has this id, and else closes it. NULL stays NULL. */
struct elf_file *elf_file__keep_if_id(struct elf_file *file, const struct build_id *id);

#define ELF_HAS_DEBUG_INFO 1
#define ELF_HAS_SYMTAB 2
#define ELF_HAS_ALL (ELF_HAS_DEBUG_INFO | ELF_HAS_SYMTAB)

/* What it offers, as ELF_HAS_* bits. The greater value is the more useful. 0 for NULL. */
static inline int elf_file__richness(const struct elf_file *file)
{
	if (!file)
		return 0;
	return (file->symtab ? ELF_HAS_SYMTAB : 0) |
	       (file->has_debug_info ? ELF_HAS_DEBUG_INFO : 0);
}
