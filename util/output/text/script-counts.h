/* perf script on a file from "stat record", which holds counts in place of samples. */
#pragma once

#include "base/output.h"
#include "format/data/count-records.h"
#include "format/data/reader.h"

/* Returns false to end the reading. */
typedef bool round_taker(void *context, const struct count_reader *counts, bool is_first);

struct error *script_counts__read(struct reader *reader, round_taker *take, void *context)
	__must_check;
/* Reads all records. It does not flush @out. */
struct error *script_counts__print(struct reader *reader, struct output *out) __must_check;
