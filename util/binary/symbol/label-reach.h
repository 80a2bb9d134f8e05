/* How far a label without a size reaches, in a file that has lost its neighbours' symbols. */
#pragma once

#include "binary/symbol/elf-file.h"
#include "binary/symbol/symtab.h"

/* Ends each after the last instruction that it leads to. @table is sorted and marked. */
void symtab__bound_labels(symtab *table, const struct elf_file *file);
