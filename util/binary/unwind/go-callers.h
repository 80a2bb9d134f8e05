/* Finds the callers that Go's frame pointers skip or fail to reach, from the frames beside them. */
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

/*
 * The main goroutine and the collector's workers start in one way only. For an address in one of
 * their first functions, gives the last byte of the call that leads there; otherwise 0.
 */
u64 go_callers__only_call_of(const struct cfi_table *table, u64 callee);
