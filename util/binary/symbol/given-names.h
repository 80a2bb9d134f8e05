/*
 * Names that a recording itself gives to addresses of a DSO. They stand in where no file has a
 * symbol. They go by the exact address, because such a recording knows no sizes.
 */
#pragma once

#include "binary/symbol/dso.h"

struct given_name {
	const char *name; /* it is demangled and made safe to print */
	u64 start;	  /* of the function */
	const char *file; /* where it is defined, or NULL */
	u32 line;
};

struct given_symbol {
	struct symbol symbol;
	const char *file;
	u32 line;
};

/* Copies the strings. An address must be named before it is looked up, and only once. */
void dso__give_name(struct dso *dso, u64 address, const struct given_name *given);
/* Or NULL. It lives as long as the DSO. */
struct given_symbol *dso__given_symbol(struct dso *dso, u64 address);
void given_names__free(struct given_names *names);
