/* Finds Go's table in an ELF file, and the two addresses that its offsets count from. */
#pragma once

#include <libelf.h>

#include "binary/go/table.h"

/*
 * Sets @table to one that is to be freed and that @elf must outlive; or to NULL if Go did not build
 * the file, or the table fails a check. With an error there can still be a table: one that lacks
 * only inlined calls.
 */
struct error *go_table__locate(Elf *elf, struct go_table **table) __must_check;
