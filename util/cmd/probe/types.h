/* The types of variables in DWARF. */
#pragma once

#include <elfutils/libdw.h>

#include "base/strbuf.h"

/* The type of a variable, member or the like, past typedefs and qualifiers; false if void. */
bool type_of(Dwarf_Die *die, Dwarf_Die *type);
bool type_is_pointer(Dwarf_Die *type);
bool type_is_record(Dwarf_Die *type);
bool type_is_signed(Dwarf_Die *type);
/* In bytes; 0 if unknown. */
u64 type_size(Dwarf_Die *type);
/* Looks in anonymous members and base classes too, and adds the member's place to @bit_offset. */
bool type_find_member(Dwarf_Die *type, const char *name, Dwarf_Die *member, u64 *bit_offset);
/* Appends the type of a variable, as in "struct shape*". */
void type_add_name(Dwarf_Die *variable, struct strbuf *out);
