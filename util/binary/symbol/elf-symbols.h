/* Reads an ELF file's symbols, at their link-time addresses. The names point into the file. */
#pragma once

#include "binary/symbol/elf-file.h"
#include "binary/symbol/symtab.h"

/* Adds the functions, objects and labels of a symbol table section, which may be NULL. */
void elf_symbols__add(const struct elf_file *file, Elf_Scn *section, symtab *table);
/* Fills @stubs with the PLT's stubs. @symbols, sorted, names the targets of IFUNC stubs. */
void elf_symbols__add_plt(const struct elf_file *file, const symtab *symbols, symtab *stubs);
/* Ends each label after the last instruction that it leads to. @table is sorted and marked. */
void symtab__bound_labels(symtab *table, const struct elf_file *file);

/* A hash of its symbols' names, or of the first of very many; 0 without a symbol table. */
u32 elf_symbols__fingerprint(const struct elf_file *file);

/* A symbol table section with its names. */
struct elf_symbol_section {
	Elf_Data *symbols;
	const char *names;
	size_t names_size;
};

bool elf_symbol_section__open(struct elf_symbol_section *opened, const struct elf_file *file,
			      Elf_Scn *section);
/* Fills @symbol and returns its name, which can be empty; or NULL past the last one. */
const char *elf_symbol_section__get(const struct elf_symbol_section *opened, size_t index,
				    GElf_Sym *symbol);
