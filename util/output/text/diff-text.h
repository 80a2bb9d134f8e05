/* The table of "perf diff". */
#pragma once

#include "analysis/hist/comparison.h"
#include "base/output.h"

struct diff_style {
	struct computation computation;
	const char *separator; /* NULL for aligned columns */
	bool quiet;
	bool list_files; /* even if there are only two */
	bool show_formula, show_periods;
	bool show_displacement; /* the comparison must be ranked */
};

void diff_text__print(struct output *out, const struct comparison *comparison,
		      const struct diff_style *style);
