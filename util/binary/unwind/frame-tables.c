#include "binary/unwind/frame-tables.h"

#include <endian.h>
#include <gelf.h>
#include <zlib.h>
#include <zstd.h>

#include "base/vec.h"

/* That of a kernel is a few megabytes. */
#define LARGEST_DEBUG_FRAME (1UL << 30)
/* A .zdebug section starts with "ZLIB" and its size. */
#define ZDEBUG_HEADER_SIZE 12

static Elf_Scn *find_section(Elf *elf, const char *wanted, GElf_Shdr *header, const Elf_Data **data)
{
	size_t names;

	for (Elf_Scn *section = NULL; !elf_getshdrstrndx(elf, &names) &&
				      (section = elf_nextscn(elf, section)) &&
				      gelf_getshdr(section, header);) {
		const char *name = elf_strptr(elf, names, header->sh_name);

		if (name && !strcmp(name, wanted) && (*data = elf_rawdata(section, NULL)) &&
		    (*data)->d_buf)
			return section;
	}
	return NULL;
}

/* The first segment of this type, or with @address the rest of the one around it. */
static struct section_copy find_segment(Elf *elf, u32 type, u64 address)
{
	size_t size = 0;
	const u8 *bytes = (const u8 *)elf_rawfile(elf, &size);
	GElf_Phdr segment;

	for (int i = 0; bytes && gelf_getphdr(elf, i, &segment); i++) {
		u64 skipped = address ? address - segment.p_vaddr : 0;
		u64 held = MIN(segment.p_filesz, size - MIN(segment.p_offset, size));

		if (segment.p_type == type && skipped < held)
			return (struct section_copy){ segment.p_vaddr + skipped,
						      bytes + segment.p_offset + skipped,
						      held - skipped };
	}
	return (struct section_copy){ 0 };
}

static int compare_functions(const void *a, const void *b)
{
	return COMPARE(load_u64(a), load_u64(b));
}

static void list_functions(struct eh_frame *table)
{
	VEC(struct listed_function) functions = { 0 };
	struct listed_function function;

	for (u64 offset = 0; eh_frame__next_function(table, &offset, &function);)
		vec_push(&functions, function);
	vec_sort(&functions, compare_functions);
	table->index = (struct section_copy){ 0 };
	table->functions = functions.items;
	table->nr_functions = functions.len;
}

static void open_eh_frame(struct eh_frame *table, Elf *elf)
{
	const Elf_Data *data;
	GElf_Shdr header;
	bool is_indexed;
	u64 first = 0;

	table->index = find_segment(elf, PT_GNU_EH_FRAME, 0);
	is_indexed = eh_frame__locate_entries(table, &first, NULL);
	if (find_section(elf, ".eh_frame", &header, &data))
		table->entries = (struct section_copy){ header.sh_addr, data->d_buf, data->d_size };
	else if (first)
		table->entries = find_segment(elf, PT_LOAD, first);
	if (!is_indexed || first != table->entries.address)
		list_functions(table);
}

/* Into memory of its own. libelf would change the section, which others may be reading. */
static struct section_copy inflated(const Elf_Data *data, size_t skipped, u32 type, u64 size)
{
	u8 *bytes = size <= LARGEST_DEBUG_FRAME ? xmalloc(size + 1) : NULL;
	const u8 *packed = (const u8 *)data->d_buf + skipped;
	uLongf length = size;
	bool is_whole =
		bytes &&
		(type == ELFCOMPRESS_ZLIB ?
			 uncompress(bytes, &length, packed, data->d_size - skipped) == Z_OK &&
				 length == size :
			 ZSTD_decompress(bytes, size, packed, data->d_size - skipped) == size);

	return (struct section_copy){ 0, bytes, is_whole ? size : 0 };
}

static struct section_copy copy_debug_frame(Elf *elf)
{
	const Elf_Data *data;
	GElf_Chdr compression;
	GElf_Shdr header;
	Elf_Scn *section = find_section(elf, ".debug_frame", &header, &data);

	if (section && !(header.sh_flags & SHF_COMPRESSED))
		return (struct section_copy){
			0, memcpy(xmalloc(data->d_size + 1), data->d_buf, data->d_size),
			data->d_size
		};
	if (section && gelf_getchdr(section, &compression))
		return inflated(data, gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT),
				compression.ch_type, compression.ch_size);
	if (find_section(elf, ".zdebug_frame", &header, &data) && data->d_size > ZDEBUG_HEADER_SIZE)
		return inflated(data, ZDEBUG_HEADER_SIZE, ELFCOMPRESS_ZLIB,
				be64toh(load_u64((const u8 *)data->d_buf + 4)));
	return (struct section_copy){ 0 };
}

/* Toolchains write .debug_frame only for code without .eh_frame, so reading it is seldom wasted. */
void frame_tables__open(struct frame_tables *tables, Elf *binary, Elf *debug)
{
	const char *kind = elf_getident(binary ? binary : debug, NULL);
	struct eh_frame *second = &tables->debug_frame;

	tables->eh_frame = (struct eh_frame){ .is_32_bit = kind && kind[EI_CLASS] == ELFCLASS32 };
	*second = (struct eh_frame){ .is_32_bit = tables->eh_frame.is_32_bit,
				     .is_debug_frame = true };
	open_eh_frame(&tables->eh_frame, binary);
	second->entries = copy_debug_frame(binary);
	if (!second->entries.bytes)
		second->entries = copy_debug_frame(debug);
	list_functions(second);
}

void frame_tables__close(struct frame_tables *tables)
{
	free(tables->eh_frame.functions);
	free(tables->debug_frame.functions);
	free((void *)tables->debug_frame.entries.bytes);
}

struct unwind_rule *frame_tables__find(const struct frame_tables *tables, const struct isa *isa,
				       u64 address, struct eh_frame_row *row)
{
	struct unwind_rule *rule = eh_frame__find(&tables->eh_frame, isa, address, row);

	return rule ? rule : eh_frame__find(&tables->debug_frame, isa, address, row);
}
