/* The text of "perf report --stdio". */
#pragma once

#include "analysis/hist/hists.h"
#include "base/output.h"

struct report_style {
	const char *separator; /* NULL for aligned columns */
	double percent_limit;
	bool quiet;	 /* rows alone */
	bool show_empty; /* tables of events without samples */
};

static inline bool report_style__shows(const struct report_style *style, const struct hists *hists,
				       const struct hist_table *table, const struct hist_row *row)
{
	u32 event = hists->options->sort_event < table->nr_events ? hists->options->sort_event : 0;
	u64 weight =
		row->counts[event].values[hists->with_children ? METRIC_CHILDREN : METRIC_SELF];

	return percent_of(weight, table->totals[event].period) >= style->percent_limit;
}

const char *report_text__heading(const struct hists *hists, const struct column *column);
void report_text__print(struct output *out, struct hists *hists, const struct report_style *style);
