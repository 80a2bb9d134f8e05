#include "binary/symbol/elf-symbols.h"

#include "arch/isa.h"
#include "base/hash.h"
#include "base/text.h"

#define MOST_FINGERPRINTED (256UL << 10)

struct section_facts {
	u64 base; /* added to the values of its symbols */
	u64 end;
	bool is_loaded;
	bool takes_labels;
};

typedef VEC(struct section_facts) section_list;

bool elf_symbol_section__open(struct elf_symbol_section *opened, const struct elf_file *file,
			      Elf_Scn *section)
{
	const Elf_Data *names;
	GElf_Shdr header;

	*opened = (struct elf_symbol_section){ 0 };
	if (!section || !gelf_getshdr(section, &header))
		return false;
	names = elf_getdata(elf_getscn(file->elf, header.sh_link), NULL);
	if (!names || !names->d_buf || !names->d_size ||
	    ((const char *)names->d_buf)[names->d_size - 1])
		return false;
	*opened = (struct elf_symbol_section){ elf_getdata(section, NULL), names->d_buf,
					       names->d_size };
	return opened->symbols != NULL;
}

const char *elf_symbol_section__get(const struct elf_symbol_section *opened, size_t index,
				    GElf_Sym *symbol)
{
	if (!opened->symbols || index > INT32_MAX ||
	    !gelf_getsym(opened->symbols, (int)index, symbol))
		return NULL;
	return symbol->st_name && symbol->st_name < opened->names_size ?
		       opened->names + symbol->st_name :
		       "";
}

u32 elf_symbols__fingerprint(const struct elf_file *file)
{
	struct elf_symbol_section opened;
	u64 hash;

	if (!file || !elf_symbol_section__open(&opened, file, file->symtab))
		return 0;
	hash = hash_bytes(opened.names, MIN(opened.names_size, MOST_FINGERPRINTED));
	return (u32)((hash + opened.names_size) % INT32_MAX) + 1;
}

/* The kernel puts a module's lasting code first, section after section. */
static void place_in_module(const GElf_Shdr *header, const char *name, u64 *module_size,
			    struct section_facts *facts)
{
	facts->is_loaded &= header->sh_flags & SHF_EXECINSTR && !str_starts_with(name, ".init");
	if (!facts->is_loaded)
		return;
	facts->base = ALIGN_UP(*module_size, MAX(header->sh_addralign, 1));
	facts->end = *module_size = facts->base + header->sh_size;
}

static void describe_sections(const struct elf_file *file, section_list *sections)
{
	u64 module_size = 0;
	GElf_Shdr header;

	for (size_t i = 0; gelf_getshdr(elf_getscn(file->elf, i), &header); i++) {
		const char *name = elf_file__section_name(file, &header);
		struct section_facts facts = {
			.end = header.sh_addr + header.sh_size,
			.is_loaded = header.sh_flags & SHF_ALLOC,
			.takes_labels = strstr(name, "text") || strstr(name, "data"),
		};

		if (file->header.e_type == ET_REL)
			place_in_module(&header, name, &module_size, &facts);
		vec_push(sections, facts);
	}
}

static bool is_wanted(const GElf_Sym *symbol, const struct section_facts *section)
{
	unsigned int visibility = GELF_ST_VISIBILITY(symbol->st_other);

	switch (GELF_ST_TYPE(symbol->st_info)) {
	case STT_FUNC:
	case STT_GNU_IFUNC:
	case STT_OBJECT:
		return section->is_loaded;
	case STT_NOTYPE:
		return section->is_loaded && section->takes_labels && visibility != STV_HIDDEN &&
		       visibility != STV_INTERNAL;
	default:
		return false;
	}
}

void elf_symbols__add(const struct elf_file *file, Elf_Scn *section, symtab *table)
{
	const struct isa *isa = isa__of_elf(file->header.e_machine);
	bool has_mapping_symbols = isa && isa->has_mapping_symbols;
	autovec section_list sections = { 0 };
	struct elf_symbol_section opened;
	const char *name;
	GElf_Sym symbol;

	if (!elf_symbol_section__open(&opened, file, section))
		return;
	describe_sections(file, &sections);
	vec_reserve(table, opened.symbols->d_size / sizeof(GElf_Sym));
	for (size_t i = 1; (name = elf_symbol_section__get(&opened, i, &symbol)); i++) {
		unsigned int binding = GELF_ST_BIND(symbol.st_info);
		struct symtab_entry entry = { .start = symbol.st_value,
					      .name = name,
					      .size = (u32)MIN(symbol.st_size, UINT32_MAX) };
		const struct section_facts *home;

		if (!symbol.st_name || symbol.st_shndx == SHN_UNDEF ||
		    symbol.st_shndx >= sections.len)
			continue;
		home = &sections.items[symbol.st_shndx];
		if (!is_wanted(&symbol, home) || (has_mapping_symbols && name[0] == '$'))
			continue;
		entry.start += home->base;
		if (isa && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
			entry.start &= ~isa->function_mode_bits;
		/* Bounded by its section, _init does not swallow the PLT that follows it. */
		entry.room =
			(home->end > entry.start ? MIN(home->end - entry.start, SYMTAB_MOST_ROOM) :
						   1) &
			SYMTAB_MOST_ROOM;
		entry.flags = (binding == STB_GLOBAL ? SYMTAB_GLOBAL : 0) |
			      (binding == STB_WEAK ? SYMTAB_WEAK : 0) |
			      (GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC ? SYMTAB_IFUNC : 0) |
			      (GELF_ST_TYPE(symbol.st_info) == STT_NOTYPE ? SYMTAB_UNTYPED : 0);
		vec_push(table, entry);
	}
}
