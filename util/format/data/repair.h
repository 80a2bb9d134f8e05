/* Rewrites whatever can be read of a recording as one plain file that perf 6.1 opens. */
#pragma once

#include "base/error.h"

struct repair_totals {
	u64 records;
	u64 samples;
};

/* The input is never changed. An existing @output becomes OUTPUT.old, and only on success. */
struct error *repair_recording(const char *input, const char *output, bool force,
			       struct repair_totals *totals) __must_check;
