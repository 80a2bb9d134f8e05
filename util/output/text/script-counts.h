/* perf script on a file from upstream's "stat record", which holds counts in place of samples. */
#pragma once

#include "base/output.h"
#include "format/data/reader.h"

bool recording_holds_counts(const struct recording *recording);
/* Reads all records. It does not flush @out. */
struct error *script_counts__print(struct reader *reader, struct output *out) __must_check;
