/* Turns records from a machine of the other byte order into native ones, in place. */
#pragma once

#include "format/abi/sample.h"

void swap_bytes(void *bytes, size_t size);
/*
 * Converts a word of C bit fields, which the other byte order lays out from the other end. Fields
 * after the @count given ones are one bit wide.
 */
u64 swap_bitfields(u64 word, const u8 *widths, size_t count);

void record__swap_header(struct record_header *record);
/*
 * The header must be native already. @layout is that of the record's event, or NULL for one of the
 * tool's own records. An attr, and a feature's payload, are left to their parsers.
 */
void record__swap_body(struct record_header *record, const struct sample_layout *layout);
