/* Finds the caller that a rule of Go's has skipped, from the frames on either side of it. */
#pragma once

#include "binary/unwind/cfi.h"

/* Each takes addresses within calls, and gives the start of a function that may be it; or 0. */
u64 go_callers__called_at(const struct cfi_table *table, u64 outer);
u64 go_callers__maker_of_closure(const struct cfi_table *table, u64 inner);

/*
 * Checks such a function, and says how far from its start it calls the one around @callee: to the
 * last byte of the call, 0 if it does so in several places, and NO_ID if it never does.
 */
u32 go_callers__find_call(const struct cfi_table *table, u64 caller, u64 callee);
