/*
 * The table of functions that Go's linker leaves in every binary for the runtime, known as the
 * pclntab. It survives stripping, and has names, lines, inlined calls and the sizes of frames.
 * Its bytes are not trusted. It never changes once it is open, so any thread may read it.
 * Addresses are link-time ones.
 */
#pragma once

#include "base/error.h"

struct go_bytes {
	const u8 *bytes;
	u64 size;
};

struct go_table {
	u32 nr_functions;

	/* Where its offsets count from. The table itself does not say; see locate.h. */
	u64 text;
	struct go_bytes function_data; /* if empty, inlined calls are not known */

	/* Private. */
	const struct go_format *format;
	u8 instruction_unit;
	struct go_bytes names, files_of_units, files, values, functions;
};

struct go_function {
	u32 index; /* in the order of their addresses */
	u64 start;
	u64 limit; /* where the next one starts */
	const char *name;
	bool is_root;		   /* nothing calls it */
	bool writes_stack_pointer; /* so the size of its frame may say nothing */

	/* Private. */
	const u8 *record;
};

/* The addresses that share a value. */
struct go_run {
	u64 start, end;
	s32 value;
};

struct go_place {
	const char *inlined; /* the function that it lies in; NULL for the real one */
	const char *file;    /* or NULL */
	u32 line;
	u64 call; /* if inlined: an address whose place is that of the call */
};

/* Reads the header at the start of @bytes, which must outlive the table. */
struct error *go_table__read_header(struct go_table *table, struct go_bytes bytes) __must_check;
/* Of the function at @index from the text; or with nr_functions, of the end of the last. */
u32 go_table__offset_of(const struct go_table *table, u32 index);
/* Whether the trees of inlined calls make sense if they are in @function_data. */
bool go_table__has_inline_trees_in(const struct go_table *table, struct go_bytes function_data);

/* Each returns false if there is none, or its record is damaged. */
bool go_table__function(const struct go_table *table, u32 index, struct go_function *function);
bool go_table__find(const struct go_table *table, u64 address, struct go_function *function);

/* Without the padding after it. */
u64 go_function__end(const struct go_table *table, const struct go_function *function);
/* How far it has moved the stack pointer at @address. C functions in the table do not say. */
bool go_function__frame_size(const struct go_table *table, const struct go_function *function,
			     u64 address, struct go_run *run);
/* The innermost place of an address in it. */
struct go_place go_function__place(const struct go_table *table, const struct go_function *function,
				   u64 address);
