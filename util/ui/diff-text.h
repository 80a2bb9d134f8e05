/* The table of "perf diff". */
#pragma once

#include "base/output.h"
#include "hist/comparison.h"

struct diff_style {
	const char *separator; /* NULL for aligned columns */
	bool quiet;
};

void diff_text__print(struct output *out, const struct comparison *comparison,
		      const struct diff_style *style);
