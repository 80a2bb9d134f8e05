/* Symbols of programs and libraries. */
#include "binary/symbol/elf-symbols.h"
#include "binary/symbol/loaders.h"

void dso__read_elf_symbols(struct dso *dso)
{
	const struct elf_file *fullest =
		dso->debug && dso->debug->symtab ? dso->debug : dso->binary;

	if (dso->binary && !fullest->symtab)
		fullest = dso->mini_debug = elf_file__open_minidebuginfo(dso->binary);
	dso->named_by = fullest;
	if (fullest)
		elf_symbols__add(fullest, fullest->symtab, &dso->symbols);
	if (dso->binary)
		elf_symbols__add(dso->binary, dso->binary->dynsym, &dso->symbols);
	symtab__sort(&dso->symbols);
	symtab__mark_enclosed(&dso->symbols);
	if (dso->binary && !fullest)
		symtab__bound_labels(&dso->symbols, dso->binary);
}

void dso__load_file(struct dso *dso)
{
	dso__find_files(dso);
	dso__read_elf_symbols(dso);
	dso__read_go_table(dso);
}
