/* A binary's call frame tables, turned into rules on demand and cached. */
#pragma once

#include <libelf.h>

#include "binary/unwind/unwind.h"

struct cfi_table;

/* Either file may be NULL; both must outlive the table. Returns NULL if we cannot unwind them. */
struct cfi_table *cfi_table__open(Elf *binary, Elf *debug);
void cfi_table__close(struct cfi_table *table);
const struct isa *cfi_table__isa(const struct cfi_table *table);

/* The rule at a link-time address, which lives as long as the table; or NULL. */
const struct unwind_rule *cfi_table__find(struct cfi_table *table, u64 address);
/* The same for any other thread than the files' owner. Fails if it would have to read them. */
bool cfi_table__try_to_find(struct cfi_table *table, u64 address, const struct unwind_rule **rule);
/* For an address without a rule, at which execution would go on. Any thread may call these two. */
struct code_reading cfi_table__read_code(struct cfi_table *table, u64 address);
bool cfi_table__may_be_returned_to(const struct cfi_table *table, u64 address);
/*
 * Whether the function in [@start, @end) is known to run without a frame pointer at @address. With
 * @is_leaf, the few instructions before it sets one up and after it drops it do not count.
 */
bool cfi_table__lacks_frame_pointer(struct cfi_table *table, u64 address, u64 start, u64 end,
				    bool is_leaf);
/* With a link register: whether a walk by frame pointers from @address skips the caller in it. */
bool cfi_table__has_caller_in_link_register(struct cfi_table *table, u64 address);
