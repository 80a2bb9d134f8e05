/*
 * A binary's rules: those of its tables, and those that hold for stubs and signal frames without
 * one. A table never changes once it is open, so any thread may read it. Callers do the caching.
 */
#pragma once

#include "binary/go/table.h"
#include "binary/unwind/code.h"
#include "binary/unwind/frame-tables.h"

struct cfi_table {
	struct code_image code;
	const struct go_table *go; /* or NULL */

	/* Private. */
	struct frame_tables tables;
	VEC(struct code_bytes) stubs; /* the PLT, for which some linkers write no table */
	u64 entry_point;
};

/*
 * Either file may be NULL, and so may @go. It and @binary must outlive the table. Returns NULL if
 * we cannot unwind them. Only this calls libelf.
 */
struct cfi_table *cfi_table__open(Elf *binary, Elf *debug, const struct go_table *go);
void cfi_table__close(struct cfi_table *table);
/* The rule at a link-time address, which lies in @row; or NULL. */
const struct unwind_rule *cfi_table__find(const struct cfi_table *table, u64 address,
					  struct eh_frame_row *row);
/* Leaves of the row that was found at @address only what is sure to get the very same rule. */
void cfi_table__narrow(const struct cfi_table *table, u64 address, struct eh_frame_row *row);
