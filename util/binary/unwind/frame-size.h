/*
 * Where a function's frame pointer is, from its stack pointer. The code alone tells: nothing is
 * searched for on the stack, where frames that have returned look like those that have not.
 */
#pragma once

#include "binary/unwind/cfi.h"

/*
 * How far the frame pointer lies above the stack pointer when the instruction around @address
 * starts. Fails unless all paths that lead there agree, as after alloca() or a realignment.
 */
bool cfi_table__frame_size(const struct cfi_table *table, u64 address, u32 *size);
