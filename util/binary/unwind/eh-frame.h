/*
 * Reads rules straight from .eh_frame or .debug_frame. This allocates nothing and takes no lock, so
 * a signal handler may use it. The bytes are not trusted. Addresses are link-time ones.
 */
#pragma once

#include "binary/unwind/rule.h"

struct section_copy {
	u64 address;
	const u8 *bytes;
	u64 size;
};

struct listed_function {
	u64 start;
	u64 entry; /* an offset in the entries */
};

struct eh_frame {
	struct section_copy index;   /* .eh_frame_hdr */
	struct section_copy entries; /* .eh_frame or .debug_frame */
	/* By address. If there are any, they take the place of the index. */
	struct listed_function *functions;
	size_t nr_functions;
	bool is_debug_frame, is_32_bit;
};

/* The answer to one lookup, and the storage that it points into. */
struct eh_frame_row {
	u64 function_start, function_end;
	u64 start, end; /* of the code that has this rule */
	struct rule_storage storage;
};

/*
 * Where .eh_frame starts, and where the last entry that the index lists does, unless @last is NULL.
 * Fails if the index has no table that we can search, and may still set @first.
 */
bool eh_frame__locate_entries(const struct eh_frame *tables, u64 *first, u64 *last);
/* Reads the next function from the entry at *@offset on, and moves past it. False at the end. */
bool eh_frame__next_function(const struct eh_frame *tables, u64 *offset,
			     struct listed_function *function);
/*
 * The rule at @address, which lies in @row; or NULL. For an ISA that we cannot unwind, the rule
 * only tells whether it is a signal frame.
 */
struct unwind_rule *eh_frame__find(const struct eh_frame *tables, const struct isa *isa,
				   u64 address, struct eh_frame_row *row);
