/* The Firefox Profiler's tables for each thread: stacks, frames, functions, strings. */
#pragma once

#include "analysis/named/named-profile.h"
#include "base/json.h"
#include "output/export/stream.h"

/* A row's cells are indexes or small numbers; NO_ID is null. */
#define FIREFOX_MOST_COLUMNS 5

struct firefox_row {
	u32 cells[FIREFOX_MOST_COLUMNS];
};

struct firefox_table {
	VEC(struct firefox_row) rows;
	struct hashmap index;
};

/* Set @profile, and leave the rest zero. */
struct firefox_tables {
	const struct named_profile *profile;
	struct firefox_table stacks, frames, functions, resources;
	struct intern_table strings;
};

/* The row of the stack table for one of the profile's stacks. */
u32 firefox_tables__stack(struct firefox_tables *tables, u32 stack);
/* Writes them as members of a thread. @json writes to @stream. */
void firefox_tables__write(const struct firefox_tables *tables, struct json *json,
			   struct export_stream *stream);
/* The list that the tables' categories refer to. */
void firefox_write_categories(struct json *json);
void firefox_write_milliseconds(struct json *json, const char *key, u64 nanoseconds);
void firefox_tables__free(struct firefox_tables *tables);
