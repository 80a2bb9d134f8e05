/*
 * A .dwp file, which packs a program's split DWARF. libdw reads one only from 0.191 on, and only
 * beside a file that it has a descriptor of. So each unit is given to it as a .dwo file of its own.
 */
#pragma once

#include <elfutils/libdw.h>

#include "binary/symbol/elf-file.h"

struct packed_unit {
	Dwarf_Die die;
	Dwarf *dwarf;
	struct elf_file *view; /* its sections point into the package and the program's DWARF */
	Dwarf_Half version;
	Dwarf_Addr base_address;
	Dwarf_Word ranges_base;
	const Elf_Data *range_lists; /* or NULL */
};

/* Returns NULL if the package lacks the skeleton's unit. Both must outlive the result. */
struct packed_unit *packed_unit__open(const struct elf_file *package,
				      const struct elf_file *program, Dwarf_Die *skeleton);
void packed_unit__close(struct packed_unit *unit);
/* Like dwarf_ranges(), which would lack what the skeleton says. */
ptrdiff_t packed_unit__ranges(const struct packed_unit *unit, Dwarf_Die *die, ptrdiff_t next,
			      Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end);

struct package_part {
	u32 offset, size;
};

/* By the numbers that the index gives to sections, which are below this. */
#define PACKAGE_SECTIONS 9

/* Looks a unit up in the bytes of .debug_cu_index. */
bool package_index__find(const void *index, size_t size, u64 unit_id,
			 struct package_part parts[PACKAGE_SECTIONS]);
