/* The order of a table's rows, ties included, as upstream has it. */
#pragma once

#include "analysis/hist/hist-table.h"

#define ALL_LEVELS NO_ID

void hists__order_rows(struct hists *hists, struct hist_table *table);
/* By the layout's order, leaving out the keys of other levels of the hierarchy. */
int hists__compare_rows(const struct hists *hists, const struct hist_table *table,
			const struct hist_row *a, const struct hist_row *b, u32 level);
