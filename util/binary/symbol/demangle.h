#pragma once

#include "base/strbuf.h"

/* Appends the readable form of a C++, Rust, D, OCaml or Java name, or else the name as it is. */
void demangle_name(const char *name, bool with_parameters, struct strbuf *out);
/*
 * Appends what tells a function from all others of its name: in C++ its parameters, and in Rust's
 * older scheme its hash. Clones such as ".cold" have the signature of their original.
 */
void demangle_signature(const char *name, struct strbuf *out);

/* Only for a program that GNAT built, since "a__b" is a name in C too. */
void demangle_ada_name(const char *name, struct strbuf *out);
/* Whether demangle_ada_name() might change it. */
bool may_be_ada_name(const char *name);
