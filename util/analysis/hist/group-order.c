/* The order of rows when another event than a group's first leads, or only some keys count. */
#include "analysis/hist/internal.h"

static int compare_counts(const struct hists *hists, const struct hist_table *table,
			  const struct hist_row *a, const struct hist_row *b, enum metric_id metric)
{
	u32 chosen = hists->options->sort_event < table->nr_events ? hists->options->sort_event : 0;
	int order = COMPARE(b->counts[chosen].values[metric], a->counts[chosen].values[metric]);

	for (u32 i = 0; !order && i < table->nr_events; i++)
		order = COMPARE(b->counts[i].values[metric], a->counts[i].values[metric]);
	return order;
}

int hists__compare_rows(const struct hists *hists, const struct hist_table *table,
			const struct hist_row *a, const struct hist_row *b, u32 level)
{
	vec_for_each(column, &hists->layout.order) {
		int order = 0;

		if (column->metric)
			order = compare_counts(hists, table, a, b, column->metric->stored_as);
		else if (level == ALL_LEVELS || level == column->level)
			order = cell__compare(hist_row__cell(hists, a, column->key_index),
					      hist_row__cell(hists, b, column->key_index));
		if (order)
			return order;
	}
	return 0;
}

struct table_of {
	const struct hists *hists;
	const struct hist_table *table;
};

static int compare_whole_rows(const void *left, const void *right, void *context)
{
	const struct table_of *of = context;

	return hists__compare_rows(of->hists, of->table, *(struct hist_row *const *)left,
				   *(struct hist_row *const *)right, ALL_LEVELS);
}

void hists__order_by_chosen_event(const struct hists *hists, struct hist_table *table)
{
	if (table->rows.len)
		qsort_r(table->rows.items, table->rows.len, sizeof(struct hist_row *),
			compare_whole_rows, &(struct table_of){ hists, table });
}
