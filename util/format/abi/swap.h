/* Turns records from a machine of the other byte order into native ones, in place. */
#pragma once

#include "format/abi/sample.h"

void record__swap_header(struct record_header *record);
/*
 * The header must be native already. @layout is that of the record's event, or NULL for one of the
 * tool's own records. An attr, and a feature's payload, are left to their parsers.
 */
void record__swap_body(struct record_header *record, const struct sample_layout *layout);
