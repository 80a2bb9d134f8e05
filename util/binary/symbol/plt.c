/* Names the stubs of the PLT after the functions that they jump to. */
#include "arch/isa.h"
#include "base/hashmap.h"
#include "binary/symbol/elf-symbols.h"

struct relocation {
	const char *name;
	bool is_ifunc;
};

struct plt {
	struct plt_visitor visitor;
	const struct isa *isa;
	const struct elf_file *file;
	const symtab *symbols;
	VEC(struct relocation) relocations;
	struct hashmap relocation_by_slot;
	symtab *stubs;
};

/* An IFUNC shares its address with its resolver. Of its own names, programs call the shortest. */
static const char *ifunc_at(const symtab *symbols, u64 address)
{
	struct symtab_match match;
	const struct symtab_entry *best;

	if (!symtab__find(symbols, NULL, address, &match) || match.aliases->start != address)
		return NULL;
	best = match.aliases;
	for (const struct symtab_entry *alias = best; alias < match.aliases + match.count;
	     alias++) {
		int gain = (alias->flags & SYMTAB_IFUNC) - (best->flags & SYMTAB_IFUNC);

		if (gain > 0 || (!gain && strlen(alias->name) < strlen(best->name)))
			best = alias;
	}
	return best->name;
}

/* Without an addend of its own, a relocation has it in its slot. */
static u64 stored_addend(const struct elf_file *file, u64 slot)
{
	u64 offset;

	if (!elf_file__offset_of(file, slot, false, &offset) || offset > file->size - sizeof(u32))
		return 0;
	return load_u32(file->bytes + offset);
}

static bool get_relocation(Elf_Data *data, const GElf_Shdr *header, int index,
			   GElf_Rela *relocation)
{
	GElf_Rel without_addend;

	if (header->sh_type == SHT_RELA)
		return gelf_getrela(data, index, relocation) != NULL;
	if (!gelf_getrel(data, index, &without_addend))
		return false;
	*relocation = (GElf_Rela){ without_addend.r_offset, without_addend.r_info, 0 };
	return true;
}

static void read_relocations(struct plt *plt, const char *section_name, bool only_for_slots)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file__section(plt->file, section_name, &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	struct elf_symbol_section dynamic;
	GElf_Rela relocation;

	elf_symbol_section__open(&dynamic, plt->file, plt->file->dynsym);
	for (int i = 0; data && get_relocation(data, &header, i, &relocation); i++) {
		u64 type = GELF_R_TYPE(relocation.r_info);
		GElf_Sym symbol;
		const char *name;

		if (only_for_slots && type != plt->isa->global_data_relocation &&
		    type != plt->isa->ifunc_relocation)
			continue;
		if (GELF_R_SYM(relocation.r_info))
			name = elf_symbol_section__get(&dynamic, GELF_R_SYM(relocation.r_info),
						       &symbol);
		else if (header.sh_type == SHT_REL)
			name = ifunc_at(plt->symbols,
					stored_addend(plt->file, relocation.r_offset));
		else
			name = ifunc_at(plt->symbols, (u64)relocation.r_addend);
		hashmap__put(&plt->relocation_by_slot, relocation.r_offset, 0,
			     (u32)plt->relocations.len);
		vec_push(&plt->relocations, { name, !GELF_R_SYM(relocation.r_info) });
	}
}

static void add_stub(struct plt *plt, u64 address, u32 size, u32 relocation)
{
	const struct relocation *target;
	const char *name;

	if (relocation >= plt->relocations.len)
		return;
	target = &plt->relocations.items[relocation];
	/* lld may move an IFUNC's symbol to its stub. mold's own labels there have a '$'. */
	name = target->is_ifunc ? ifunc_at(plt->symbols, address) : NULL;
	if (!name || strchr(name, '$'))
		name = target->name;
	if (name && *name)
		vec_push(plt->stubs,
			 { .start = address, .name = name, .size = size, .flags = SYMTAB_PLT });
}

static bool add_stub_of_slot(struct plt_visitor *visitor, u64 address, u32 size, u64 slot)
{
	struct plt *plt = container_of(visitor, struct plt, visitor);
	u32 relocation = hashmap__get(&plt->relocation_by_slot, slot, 0);

	add_stub(plt, address, size, relocation);
	return relocation != NO_ID;
}

/* Replaces the stubs, and returns their number. Some jump relative to the @base section. */
static size_t decode_stubs(struct plt *plt, const char *base)
{
	static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	GElf_Shdr header;
	u64 got = elf_file__section(plt->file, base, &header) ? header.sh_addr : 0;

	plt->stubs->len = 0;
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		const Elf_Data *code = elf_file__section_bytes(plt->file, sections[i], &header);

		if (code)
			plt->isa->decode_plt(&(struct plt_section){ { code->d_buf, code->d_size,
								      header.sh_addr },
								    header.sh_entsize,
								    got },
					     &plt->visitor);
	}
	return plt->stubs->len;
}

static void add_decoded_stubs(struct plt *plt)
{
	size_t rival;

	read_relocations(plt, ".rela.dyn", true);
	read_relocations(plt, ".rel.dyn", true);
	/* Linkers differ in the base. The right one is that with which more jumps find a slot. */
	rival = plt->isa->stubs_use_offset_base ? decode_stubs(plt, ".got") : 0;
	if (decode_stubs(plt, ".got.plt") < rival)
		decode_stubs(plt, ".got");
}

static void add_stubs_in_order(struct plt *plt)
{
	u32 header_size = plt->isa->plt_header_size, stub_size = plt->isa->plt_stub_size;
	GElf_Shdr header;

	if (!elf_file__section(plt->file, ".plt", &header) ||
	    header.sh_size < header_size + plt->relocations.len * stub_size)
		return;
	for (u32 i = 0; i < plt->relocations.len; i++)
		add_stub(plt, header.sh_addr + header_size + (u64)i * stub_size, stub_size, i);
}

void elf_symbols__add_plt(const struct elf_file *file, const symtab *symbols, symtab *stubs)
{
	struct plt plt = { .visitor.stub = add_stub_of_slot,
			   .isa = isa__of_elf(file->header.e_machine),
			   .file = file,
			   .symbols = symbols,
			   .stubs = stubs };

	if (!plt.isa)
		return;
	read_relocations(&plt, ".rela.plt", false);
	read_relocations(&plt, ".rel.plt", false);
	if (plt.isa->decode_plt)
		add_decoded_stubs(&plt);
	else
		add_stubs_in_order(&plt);
	symtab__sort(stubs);
	vec_free(&plt.relocations);
	hashmap__free(&plt.relocation_by_slot);
}
