/*
 * Rules straight from copies of .eh_frame_hdr and .eh_frame, for a signal handler: unlike libdw,
 * this allocates nothing and takes no lock. The bytes are not trusted. Addresses are link-time
 * ones.
 */
#pragma once

#include "binary/unwind/rule.h"

struct section_copy {
	u64 address;
	const u8 *bytes;
	u64 size;
};

struct eh_frame {
	struct section_copy index;   /* .eh_frame_hdr */
	struct section_copy entries; /* .eh_frame */
};

/* The answer to one lookup, and the storage that it points into. */
struct eh_frame_row {
	u64 function_start, function_end;
	struct rule_storage storage;
};

/* Where .eh_frame starts, and where the last entry that the index lists does. */
bool eh_frame__locate_entries(const struct section_copy *index, u64 *first, u64 *last);
/* The rule at @address, which lies in @row; or NULL. For 64-bit ISAs. */
const struct unwind_rule *eh_frame__find(const struct eh_frame *tables, const struct isa *isa,
					 u64 address, struct eh_frame_row *row);
