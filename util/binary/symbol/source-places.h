/*
 * Where in the source an address of a DSO is, and which calls were inlined there. Any thread may
 * ask. Each answer is found once, and lives as long as the DSO.
 */
#pragma once

#include "binary/symbol/dso.h"

/* The strings are safe to print. */
struct source_place {
	struct symbol *inlined;	   /* the function that it lies in; NULL for the real one */
	const char *file_and_line; /* "file.c:12", or NULL */
	const char *file;
	const char *folder; /* the base of a relative @file, if known; not made safe to print */
	u32 line;
	bool has_debug_info; /* its DSO has, even if not for this address */
};

/* Innermost first. The last is in the real function. */
struct place_list {
	size_t count;
	struct source_place places[];
};

struct code_address {
	struct dso *dso;
	u64 address;
	struct symbol *function; /* or NULL */
	bool is_return_address;
};

/* Without @with_inlines there is one place, with the innermost line. */
const struct place_list *source_places__find(const struct code_address *code, bool with_inlines);
/* NULL is allowed. */
void source_places__free(struct source_places *places);
