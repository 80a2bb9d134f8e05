/* The arguments of the programs that processes ran. All zeroes is an empty table. */
#pragma once

#include "base/intern.h"

/* One exec. A forked child shares its parent's. */
typedef u32 program_id;

/* Both are safe to print, and live as long as the table. */
struct program {
	const char *arguments; /* quoted as for a shell; they can hold secrets */
	const char *title;     /* the command and the names of its input files: "cc1 parse.c" */
};

struct program_table {
	program_id latest;
	VEC(struct program) described;
	struct hashmap described_by_id;
	struct intern_table texts;
};

static inline program_id programs__add(struct program_table *table)
{
	return ++table->latest;
}

/* @lines are those of a record of arguments. */
void programs__describe(struct program_table *table, program_id id, const char *comm,
			const char *lines);
/*
 * Both are NULL if the recording does not have them. Their record can follow the program's first
 * samples, so keep the id and ask after the run.
 */
struct program programs__find(const struct program_table *table, program_id id);
void programs__free(struct program_table *table);
