/* perf script on a file from "stat record", which holds counts in place of samples. */
#pragma once

#include "base/output.h"
#include "format/data/count-records.h"
#include "format/data/reader.h"

/* Reads all records. It does not flush @out. */
struct error *script_counts__print(struct reader *reader, struct output *out) __must_check;
