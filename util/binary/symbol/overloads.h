/* Names for functions that share theirs with another, for views that know functions by name. */
#pragma once

#include "binary/symbol/dso.h"

/*
 * Its name; but if another function of the DSO has that too, "work(int)" for a C++ overload, and
 * the name with its hash for an instance of a Rust generic. Safe to print; it lives with the DSO.
 */
const char *symbol__distinct_name(const struct symbol *symbol);
/* The same without Rust's hashes, which another build does not keep. */
const char *symbol__lasting_name(const struct symbol *symbol);

/* Makes known a function that the symbol table may lack. @link_name lives as long as the DSO. */
void dso__note_inlined_function(struct dso *dso, const char *link_name, const char *name);
void overloads__free(struct overloads *overloads);
