/* A DSO's DWARF, with the shared file that dwz may have moved part of it to. */
#pragma once

#include <elfutils/libdw.h>

#include "symbol/dso.h"

struct dwarf_files {
	Dwarf *dwarf;
	Dwarf *shared;
	struct elf_file *shared_file;
};

/* Loads the DSO. Returns false, with nothing to close, if it has no debug information. */
bool dwarf_files__open(struct dwarf_files *files, struct dso *dso);
void dwarf_files__close(struct dwarf_files *files);
