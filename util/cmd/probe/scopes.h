/* Functions and their inlined copies in DWARF. Entries are valid as long as the Dwarf handle. */
#pragma once

#include <elfutils/libdw.h>

#include "base/vec.h"
#include "cmd/probe/name-match.h"

/* From the compilation unit inwards. */
typedef VEC(Dwarf_Die) scope_chain;

struct code_unit {
	Dwarf_CU *handle;
	Dwarf_Die with_lines, with_functions; /* they differ under -gsplit-dwarf */
};

/* Steps from a zeroed @unit through the units that can have code. */
bool code_unit__next(struct code_unit *unit, Dwarf *dwarf);
bool code_unit__find(struct code_unit *unit, Dwarf *dwarf, u64 address);
/* The scopes around an address, including inlined calls that only start there. */
void code_unit__scopes(struct code_unit *unit, u64 address, scope_chain *scopes);

/* @caller is NULL unless the copy is inlined. */
typedef void copy_visitor(void *context, Dwarf_Die *copy, Dwarf_Die *caller, u64 entry);
void for_each_function_copy(Dwarf *dwarf, copy_visitor *visit, void *context);

bool scope_holds(Dwarf_Die *scope, u64 address);
bool die_is_function(Dwarf_Die *die);
/* Returns false if it has no code. */
bool function_entry(Dwarf_Die *function, u64 *address);
/* The linker's name if it has one. Never NULL. */
const char *die_link_name(Dwarf_Die *die);
/* Likewise if that is mangled, and else the name in the source. */
const char *function_name(Dwarf_Die *function);
enum name_fit function_fit(Dwarf_Die *function, const struct name_pattern *pattern);
/* Where it is defined: NULL and 0 if unknown. */
const char *function_file(Dwarf_Die *function);
u32 function_line(Dwarf_Die *function);
bool function_is_in_file(Dwarf_Die *function, const char *typed);
/* A relative path starts where the compiler ran. To be freed. */
char *unit_whole_path(Dwarf_Die *unit, const char *path);
bool unit_file_fits(Dwarf_Die *unit, const char *path, const char *typed);
/* An attribute's value, also from the entry that this one completes. */
u64 die_number(Dwarf_Die *die, unsigned int name, u64 fallback);
