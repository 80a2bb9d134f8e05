/* Call graphs as text, in the styles of -g. */
#pragma once

#include "analysis/hist/call-tree.h"
#include "base/output.h"

struct graph_printer {
	struct output *out;
	struct hists *hists;
	const struct graph_options *options;
	u64 table_period;
	bool skip_first_node; /* the row itself names it */
	struct call_tree_limits limits;
	struct call_tree tree;
	struct strbuf indent;
};

void graph_printer__init(struct graph_printer *printer, struct output *out, struct hists *hists,
			 const struct hist_table *table);
/* Prints nothing for a row that has no call graph above the threshold. */
void graph_printer__print(struct graph_printer *printer, const struct hist_row *row);
void graph_printer__free(struct graph_printer *printer);
