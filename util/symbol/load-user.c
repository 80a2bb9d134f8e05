/* Symbols of programs, libraries and JIT code. */
#include "base/file.h"
#include "symbol/elf-symbols.h"
#include "symbol/loaders.h"
#include "symbol/symbol-lists.h"

void dso__read_elf_symbols(struct dso *dso)
{
	const struct elf_file *fullest =
		dso->debug && dso->debug->symtab ? dso->debug : dso->binary;

	if (fullest)
		elf_symbols__add(fullest, fullest->symtab, &dso->symbols);
	if (dso->binary)
		elf_symbols__add(dso->binary, dso->binary->dynsym, &dso->symbols);
	symtab__sort(&dso->symbols);
}

void dso__load_file(struct dso *dso)
{
	dso__find_files(dso);
	dso__read_elf_symbols(dso);
	if (dso->binary)
		elf_symbols__add_plt(dso->binary, &dso->symbols, &dso->stubs);
}

void dso__load_jit_map(struct dso *dso)
{
	struct stat status;
	autofree char *path = dso__rooted_path(dso, dso->path);
	autoclose int fd = -1;

	/* Another machine's process ids say nothing about the files here. */
	if (!dso->options->symfs && !dso->options->is_from_this_host)
		return;
	fd = file_open_regular(path, &status);
	if (fd < 0 || file_read_fd(fd, &dso->listing))
		return;
	jit_map__parse(dso->listing.data, &dso->symbols);
	dso->origin = 'j';
}
