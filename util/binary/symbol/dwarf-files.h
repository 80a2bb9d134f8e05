/* A DSO's DWARF, with the shared file that dwz may have moved part of it to. */
#pragma once

#include <elfutils/libdw.h>

#include "binary/symbol/dso.h"
#include "binary/symbol/dwarf-package.h"

struct dwarf_files {
	struct dso *dso;
	const struct elf_file *file;
	Dwarf *dwarf;
	VEC(struct elf_file *) packages; /* its .dwp files */
	bool has_looked_for_packages, has_warned_of_split_unit;
	Dwarf *shared;
	struct elf_file *shared_file;
};

/* Loads the DSO. Returns false, with nothing to close, if it has no debug information. */
bool dwarf_files__open(struct dwarf_files *files, struct dso *dso);
/* For a skeleton without its .dwo file: its unit from a .dwp file; or NULL, with a warning. */
struct packed_unit *dwarf_files__open_packed_unit(struct dwarf_files *files, Dwarf_Die *skeleton);
/* The .dwp file that holds its split units, or NULL. Sets whether it has any. */
const struct elf_file *dwarf_files__find_package(struct dwarf_files *files, bool *is_split);
void dwarf_files__close(struct dwarf_files *files);
