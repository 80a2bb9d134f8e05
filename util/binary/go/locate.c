/*
 * The runtime reaches the table through a variable that describes its module, the moduledata.
 * Nothing names that in a stripped file, and the table need not have a section of its own. So the
 * variable is found by its shape, and believed if it agrees with the table that it points to.
 */
#include "binary/go/locate.h"

#include <gelf.h>

#include "base/text.h"
#include "base/vec.h"

/* Each costs a pass over the relocations. */
#define MOST_CANDIDATES 64
/* Every format's magic number has these bits. */
#define MAGIC_BITS 0xffffff00

/* The words of a module that have never moved. */
enum {
	MODULE_TABLE = 0,
	/* Six slices of the table follow, each an address, a length and a capacity. */
	MODULE_NAMES_SIZE = 2,
	MODULE_RECORDS_SIZE = 14,
	MODULE_NR_LISTED = 17, /* the functions, and the end of the last */
	MODULE_START_OF_CODE = 20,
	MODULE_END_OF_CODE = 21,
	MODULE_TEXT = 22,
	MODULE_WORDS = 44
};

/* The word with the address of the functions' data in Go 1.18, from 1.20, and from 1.27. */
static const u8 function_data_words[] = { 38, 40, 43 };

struct segment {
	u64 address;
	struct go_bytes contents;
	bool is_writable;
};

struct go_file {
	VEC(struct segment) segments;
	Elf_Scn *relocations; /* or NULL */
	u8 word_size;
	bool is_from_go;
};

static void survey_sections(struct go_file *file, Elf *elf)
{
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		const char *name = elf_strptr(elf, names, header.sh_name) ?: "";

		file->is_from_go |=
			header.sh_type != SHT_NOBITS && str_equal(name, ".go.buildinfo");
		if (header.sh_type == SHT_RELA && header.sh_flags & SHF_ALLOC && !file->relocations)
			file->relocations = section;
	}
}

/* Some tools remove or garble the names of sections. Go's own linker starts the data with this. */
static bool starts_with_build_info(struct go_bytes data)
{
	static const char mark[] = "\xff Go buildinf:";

	return data.size >= strlen(mark) && memcmp(data.bytes, mark, strlen(mark)) == 0;
}

static void survey_segments(struct go_file *file, Elf *elf)
{
	size_t size = 0;
	const u8 *bytes = (const u8 *)elf_rawfile(elf, &size);
	GElf_Phdr header;

	for (int i = 0; bytes && gelf_getphdr(elf, i, &header); i++) {
		if (header.p_type == PT_LOAD && header.p_offset < size)
			vec_push(&file->segments,
				 { header.p_vaddr,
				   { bytes + header.p_offset,
				     MIN(header.p_filesz, size - header.p_offset) },
				   header.p_flags & PF_W });
	}
	if (file->segments.len)
		file->is_from_go |= starts_with_build_info(vec_last(&file->segments).contents);
}

/* From @address to the end of its segment; empty outside them. */
static struct go_bytes bytes_from(const struct go_file *file, u64 address)
{
	vec_for_each(segment, &file->segments) {
		u64 offset = address - segment->address;

		if (offset < segment->contents.size)
			return (struct go_bytes){ segment->contents.bytes + offset,
						  segment->contents.size - offset };
	}
	return (struct go_bytes){ 0 };
}

static u64 word_at(const struct go_file *file, const u8 *words, size_t index)
{
	return file->word_size == sizeof(u64) ? load_u64(words + index * sizeof(u64)) :
						load_u32(words + index * sizeof(u32));
}

/* By its lengths alone, which need no relocation. */
static bool looks_like_module(const struct go_file *file, const u8 *words)
{
	for (size_t i = MODULE_NAMES_SIZE; i <= MODULE_NR_LISTED; i += 3) {
		if (!word_at(file, words, i) ||
		    word_at(file, words, i) != word_at(file, words, i + 1))
			return false;
	}
	return word_at(file, words, MODULE_RECORDS_SIZE) / sizeof(u64) >=
	       word_at(file, words, MODULE_NR_LISTED);
}

/* Some linkers leave a pointer's place empty, and give its value only in its relocation. */
static void read_module(const struct go_file *file, const struct segment *segment, u64 offset,
			u64 *module)
{
	Elf_Data *relocations = elf_getdata(file->relocations, NULL);
	GElf_Rela relocation;

	for (size_t i = 0; i < MODULE_WORDS; i++)
		module[i] = word_at(file, segment->contents.bytes + offset, i);
	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
		u64 word = (relocation.r_offset - segment->address - offset) / file->word_size;

		if (word < MODULE_WORDS && !GELF_R_SYM(relocation.r_info))
			module[word] = (u64)relocation.r_addend;
	}
}

/* Fills in @module, and returns the bytes from the start of its table on; or none. */
static struct go_bytes find_module(const struct go_file *file, u64 *module)
{
	u64 size = (u64)MODULE_WORDS * file->word_size;
	int candidates = 0;

	/* It is among the variables, which come last. */
	for (size_t i = file->segments.len; i--;) {
		const struct segment *segment = &file->segments.items[i];

		for (u64 at = -segment->address % file->word_size;
		     segment->is_writable && at + size <= segment->contents.size &&
		     candidates < MOST_CANDIDATES;
		     at += file->word_size) {
			struct go_bytes table;

			if (!looks_like_module(file, segment->contents.bytes + at))
				continue;
			candidates++;
			read_module(file, segment, at, module);
			table = bytes_from(file, module[MODULE_TABLE]);
			if (table.size >= sizeof(u32) && load_u32(table.bytes) >= MAGIC_BITS)
				return table;
		}
	}
	return (struct go_bytes){ 0 };
}

static struct error *read_table(const struct go_file *file, u64 *module, struct go_table *table)
{
	struct go_bytes bytes = find_module(file, module);

	if (!bytes.size)
		return error__new("it is not where known versions of Go put it");
	TRY(go_table__read_header(table, bytes));
	table->text = module[MODULE_TEXT];
	if (module[MODULE_NR_LISTED] != table->nr_functions + 1ULL ||
	    module[MODULE_START_OF_CODE] != table->text + go_table__offset_of(table, 0) ||
	    module[MODULE_END_OF_CODE] !=
		    table->text + go_table__offset_of(table, table->nr_functions))
		return error__new("it disagrees with the runtime's description of it");
	return NULL;
}

static struct error *find_function_data(const struct go_file *file, const u64 *module,
					struct go_table *table)
{
	for (size_t i = 0; i < ARRAY_SIZE(function_data_words); i++) {
		struct go_bytes data = bytes_from(file, module[function_data_words[i]]);

		if (go_table__has_inline_trees_in(table, data)) {
			table->function_data = data;
			return NULL;
		}
	}
	return error__new("its inlined calls are not where known versions of Go put them");
}

struct error *go_table__locate(Elf *elf, struct go_table **table)
{
	struct go_file file = { .word_size = gelf_getclass(elf) == ELFCLASS32 ? 4 : 8 };
	struct error *error = NULL;
	u64 module[MODULE_WORDS];
	struct go_table found;

	*table = NULL;
	survey_sections(&file, elf);
	survey_segments(&file, elf);
	if (file.is_from_go && !(error = read_table(&file, module, &found))) {
		error = find_function_data(&file, module, &found);
		*table = memcpy(xmalloc(sizeof(found)), &found, sizeof(found));
	}
	vec_free(&file.segments);
	return error;
}
