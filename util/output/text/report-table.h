/* What the flat and the hierarchical text of a report share. */
#pragma once

#include "analysis/hist/hists.h"
#include "output/text/graph-text.h"
#include "output/text/heap-amount.h"

struct report_style {
	const char *separator; /* NULL for aligned columns */
	double percent_limit;
	bool quiet;	 /* rows alone */
	bool show_empty; /* tables of events without samples */
};

struct table_printer {
	struct output *out;
	struct hists *hists;
	const struct hist_table *table;
	const struct report_style *style;
	u32_vec widths; /* one for each shown column of the layout */
	struct graph_printer graphs;
};

const char *report_text__heading(const struct hists *hists, const struct column *column);
/* Prints the row's value in the shown column at @index. Some columns are unpadded if @is_last. */
void table_printer__print_value(const struct table_printer *printer, size_t index,
				const struct hist_row *row, bool is_last);
/* Whether bytes or calls follow the share. They do not where the user lays out the columns. */
bool report_text__adds_amount(const struct hists *hists, const struct hist_table *table,
			      const struct metric *metric);
/* Likewise, but never between separators. */
bool table_printer__adds_amount(const struct table_printer *printer, const struct metric *metric);
