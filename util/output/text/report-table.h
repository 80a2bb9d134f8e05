/* What the flat and the hierarchical text of a report share; private to the two. */
#pragma once

#include "output/text/graph-text.h"
#include "output/text/report-text.h"

struct table_printer {
	struct output *out;
	struct hists *hists;
	const struct hist_table *table;
	const struct report_style *style;
	u32_vec widths; /* one for each shown column of the layout */
	struct graph_printer graphs;
};

/* Prints the row's value in the shown column at @index. Some columns are unpadded if @is_last. */
void table_printer__print_value(const struct table_printer *printer, size_t index,
				const struct hist_row *row, bool is_last);
void table_printer__print_hierarchy(struct table_printer *printer);
