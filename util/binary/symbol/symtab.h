/* Symbols sorted by address. Names are not copied, and are not read until one is asked for. */
#pragma once

#include "base/vec.h"

#define SYMTAB_GLOBAL 1
#define SYMTAB_WEAK 2
#define SYMTAB_PLT 4 /* a stub that jumps to the function of this name */
#define SYMTAB_IFUNC 8
#define SYMTAB_UNTYPED 16  /* neither a function nor an object */
#define SYMTAB_ENCLOSED 32 /* it has no size, and lies inside a symbol with one */

struct symtab_entry {
	u64 start;
	const char *name;
	u32 size;      /* 0 if the symbol does not say */
	u32 room : 26; /* how far a symbol without a size may reach; 0 for no bound */
	u32 flags : 6;
};

#define SYMTAB_MOST_ROOM ((1U << 26) - 1)

typedef VEC(struct symtab_entry) symtab;

/* The symbols that start at one address, in the order they were added. */
struct symtab_match {
	const struct symtab_entry *aliases;
	size_t count;
	u64 end;			  /* of the smallest that covers the address */
	const struct symtab_entry *sized; /* the alias that the end is taken from */
};

/* Leads from an address straight to the few entries around it. All zeroes covers no address. */
struct symtab_index {
	u64 start;
	unsigned int shift;
	u32_vec first_after; /* for each step of addresses: the first entry at or after its start */
};

void symtab_index__build(struct symtab_index *index, const symtab *table);
void symtab_index__free(struct symtab_index *index);

/* Call it once, after the last entry is added. */
void symtab__sort(symtab *table);
/* After sorting: lets a function be found behind any number of labels in it. */
void symtab__mark_enclosed(symtab *table);
/* A symbol without a size reaches to the next one, unless it lies inside one with a size. Returns
 * false if none covers the address. @index may be NULL. */
bool symtab__find(const symtab *table, const struct symtab_index *index, u64 address,
		  struct symtab_match *match);
/*
 * For a log of symbols, whose names lie in one text in the order of their lines: the latest that
 * covers the address. Sets @rival to an earlier one that covers it with another name, or to NULL.
 */
bool symtab__find_latest(const symtab *table, u64 address, struct symtab_match *match,
			 const struct symtab_entry **rival);
/* A linear search, for the few names that are looked up. */
const struct symtab_entry *symtab__find_name(const symtab *table, const char *name);
