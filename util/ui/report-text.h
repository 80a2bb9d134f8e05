/* The text of "perf report --stdio". */
#pragma once

#include "base/output.h"
#include "hist/hists.h"

struct report_style {
	const char *separator; /* NULL for aligned columns */
	double percent_limit;
	bool quiet;	 /* rows alone */
	bool show_empty; /* tables of events without samples */
};

void report_text__print(struct output *out, struct hists *hists, const struct report_style *style);
