#include "binary/symbol/dso-details.h"

#include "arch/instruction.h"
#include "binary/symbol/aliases.h"
#include "binary/symbol/dso-lookup.h"
#include "binary/symbol/elf-file.h"
#include "binary/symbol/jitdump.h"

static struct code_bytes first_instruction(unsigned int machine, const u8 *file, size_t size,
					   u64 offset)
{
	const struct isa *isa = isa__of_elf(machine);
	struct code_bytes code = { 0 };

	if (isa && isa->decode && offset < size) {
		code = (struct code_bytes){ .bytes = file + offset, .size = size - offset };
		code.size = isa->decode(&code).length;
	}
	return code;
}

struct code_bytes dso__instruction_at(struct dso *dso, u64 address)
{
	const struct elf_file *file;
	u64 offset;

	if (!dso || !dso__link_address(dso, address, &offset))
		return (struct code_bytes){ 0 };
	if (dso->jitdump)
		return first_instruction(dso->jitdump->machine, dso->jitdump->file.bytes,
					 dso->jitdump->file.size, address);
	file = dso->binary;
	/* The kernel patches its own code, so a vmlinux does not say what ran. */
	if (!file || !file->has_code || dso__is_kernel(dso) ||
	    !elf_file__offset_of(file, offset, true, &offset))
		return (struct code_bytes){ 0 };
	return first_instruction(file->header.e_machine, file->bytes, file->size, offset);
}

int symbol__binding(const struct symbol *symbol)
{
	struct dso *dso = symbol->dso;
	struct symtab_match match;
	STRBUF(name);
	u64 address;
	u32 flags;

	if (!dso || dso__has_jit_map(dso) || !dso__link_address(dso, symbol->start, &address) ||
	    !symtab__find(&dso->symbols, &dso->index, address, &match))
		return STB_GLOBAL;
	flags = aliases__choose(dso, &match, &name)->flags;
	return flags & SYMTAB_WEAK ? STB_WEAK : flags & SYMTAB_GLOBAL ? STB_GLOBAL : STB_LOCAL;
}
