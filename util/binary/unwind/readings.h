/* What a binary's code and its rules show together. Nothing is cached, and any thread may ask. */
#pragma once

#include "binary/unwind/cfi.h"
#include "binary/unwind/unwind.h"

/* For an address without a rule, at which execution would go on. The rule lies in @storage. */
struct code_reading cfi_table__read_code(const struct cfi_table *table, u64 address,
					 struct rule_storage *storage);
/*
 * Whether the function in [@start, @end) is known to run without a frame pointer at @address. With
 * @is_leaf, the few instructions before it sets one up and after it drops it do not count.
 */
bool cfi_table__lacks_frame_pointer(const struct cfi_table *table, u64 address, u64 start, u64 end,
				    bool is_leaf);
/* Whether a walk by frame pointers from @address skips a caller that is in a link register. */
bool cfi_table__has_caller_in_link_register(const struct cfi_table *table, u64 address);
