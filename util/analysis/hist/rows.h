/* Merges samples into rows. A stack counts once for each row on it, in time linear in its depth. */
#pragma once

#include "analysis/hist/hist-table.h"

void hists__build_rows(struct hists *hists);
/* Prepares the call trees of the rows that weigh at least @least_weight. Others have none. */
void hists__index_chains(struct hists *hists, const struct hist_table *table, u64 least_weight);
