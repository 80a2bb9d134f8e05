/* Turns records and attrs from a machine of the other byte order into native ones. */
#pragma once

#include "format/abi/sample.h"

void record__swap_header(struct record_header *record);
/*
 * The header must be native already. @layout is that of the record's event, or NULL for one of the
 * tool's own records. An attr, and a feature's payload, are left to their parsers.
 */
void record__swap_body(struct record_header *record, const struct sample_layout *layout);

/* Reads an attr of any size. Fields that it lacks are zero, and attr->size is the file's. */
void attr__load(struct perf_event_attr *attr, const void *bytes, size_t size, bool swap);
