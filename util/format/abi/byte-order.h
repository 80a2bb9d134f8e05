/* Numbers and bit fields from a machine of the other byte order. */
#pragma once

#include "base/compiler.h"

void swap_bytes(void *bytes, size_t size);
/*
 * Converts a word of C bit fields, which the other byte order lays out from the other end. Fields
 * after the @count given ones are one bit wide.
 */
u64 swap_bitfields(u64 word, const u8 *widths, size_t count);
