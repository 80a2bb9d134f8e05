/* Call graphs as text, in the styles of -g. */
#pragma once

#include "analysis/hist/call-trees.h"
#include "base/output.h"

struct graph_printer {
	struct output *out;
	struct hists *hists;
	const struct graph_options *options;
	u64 table_period;
	bool skip_first_node; /* the row itself names it */
	struct call_trees trees;
	const struct call_tree *tree; /* that is being printed */
	struct strbuf indent;
};

void graph_printer__init(struct graph_printer *printer, struct output *out, struct hists *hists,
			 const struct hist_table *table);
/* For a caller that will print, in order, all of the table's rows that reach @percent_limit. */
void graph_printer__expect_rows(struct graph_printer *printer, const struct hist_table *table,
				double percent_limit);
/* Prints nothing for a row that has no call graph above the threshold. */
void graph_printer__print(struct graph_printer *printer, const struct hist_row *row);
void graph_printer__free(struct graph_printer *printer);
