#include "analysis/hist/row-order.h"

#include <bsd/sys/tree.h>
#include <endian.h>

#include "base/hash.h"
#include "base/sort.h"

struct ordering {
	const struct hists *hists;
	const struct hist_table *table;
};

struct ranked_row {
	RB_ENTRY(ranked_row) link;
	/* Most comparisons end with these, without touching the row. */
	u64 first_metric;
	u64 all_but_last; /* a hash of what is compared before the last key; or 0 */
	u64 last_key[2];  /* how its order begins */
	struct hist_row *row;
	const struct ordering *ordering;
};

RB_HEAD(row_tree, ranked_row);

static int compare_metric(const struct ordering *ordering, const struct hist_row *a,
			  const struct hist_row *b, enum metric_id metric)
{
	const struct hists *hists = ordering->hists;

	for (u32 i = 0; i < (metric == METRIC_CHILDREN ? 1 : ordering->table->nr_events); i++) {
		if (a->counts[i].values[metric] != b->counts[i].values[metric])
			return COMPARE(b->counts[i].values[metric], a->counts[i].values[metric]);
	}
	if (metric != METRIC_CHILDREN || !hists->with_graphs || a->tid != b->tid)
		return 0;
	/* At equal weight, a caller goes above its callee. */
	if (hists__is_caller_first(hists))
		return COMPARE(b->longest_chain, a->longest_chain);
	return COMPARE(a->longest_chain, b->longest_chain);
}

/* Never 0: a row goes after the earlier ones that it ties with. */
static int compare_ranked(const struct ranked_row *new, const struct ranked_row *present)
{
	const struct hists *hists = new->ordering->hists;

	if (new->first_metric != present->first_metric)
		return COMPARE(present->first_metric, new->first_metric);
	if (new->all_but_last != 0 && new->all_but_last == present->all_but_last) {
		for (size_t i = 0; i < ARRAY_SIZE(new->last_key); i++) {
			if (new->last_key[i] != present->last_key[i])
				return COMPARE(new->last_key[i], present->last_key[i]);
		}
	}
	vec_for_each(column, &hists->layout.order) {
		int order = column->metric ?
				    compare_metric(new->ordering, new->row, present->row,
						   column->metric->stored_as) :
				    cell__compare(
					    hist_row__cell(hists, new->row, column->key_index),
					    hist_row__cell(hists, present->row, column->key_index));

		if (order)
			return order;
	}
	return new > present ? 1 : -1;
}

// NOLINTNEXTLINE: the library's own code
RB_GENERATE_INTERNAL(row_tree, ranked_row, link, compare_ranked, __attribute__((unused)) static)

/* By keys alone, and symbols by address. */
static int compare_by_place(const void *left, const void *right, void *context)
{
	const struct hist_row *a = *(struct hist_row *const *)left,
			      *b = *(struct hist_row *const *)right;
	const struct hists *hists = context;

	for (u32 i = 0; i < hists->layout.keys.len; i++) {
		const struct cell *first = hist_row__cell(hists, a, i),
				  *second = hist_row__cell(hists, b, i);

		if (first == second)
			continue;
		if (hists->layout.keys.items[i]->describe == cell__describe_symbol &&
		    first->number != second->number && memcmp(first->order, second->order, 2) == 0)
			return COMPARE(first->number, second->number);
		return cell__compare(first, second);
	}
	return 0;
}

/* The long tail of a profile is rows of equal weight that differ only in their symbols. */
static void summarize_ties(const struct ordering *ordering, struct ranked_row *ranked)
{
	const struct hists *hists = ordering->hists;
	const column_list *order = &hists->layout.order;
	const struct hist_row *row = ranked->row;
	u64 words[MOST_SORT_KEYS];
	const struct cell *last;

	if (!order->len || order->len > ARRAY_SIZE(words) || vec_last(order).metric ||
	    ordering->table->nr_events > 1 || (hists->with_children && hists->with_graphs))
		return;
	for (size_t i = 0; i + 1 < order->len; i++) {
		const struct column *column = &order->items[i];

		words[i] = column->metric ? row->counts[0].values[column->metric->stored_as] :
					    row->cells[column->key_index];
	}
	ranked->all_but_last = hash_bytes(words, (order->len - 1) * sizeof(u64));
	last = hist_row__cell(hists, row, vec_last(order).key_index);
	memcpy(ranked->last_key, last->order, MIN(last->order_size, sizeof(ranked->last_key)));
	for (size_t i = 0; i < ARRAY_SIZE(ranked->last_key); i++)
		ranked->last_key[i] = be64toh(ranked->last_key[i]);
}

static int compare_pointed_at(const void *left, const void *right, void *unused)
{
	return compare_ranked(*(struct ranked_row *const *)left,
			      *(struct ranked_row *const *)right);
}

static void order_by_sorting(struct pool *pool, struct hist_table *table, struct ranked_row *ranked)
{
	autovec VEC(struct ranked_row *) sorted = { 0 };

	vec_reserve(&sorted, table->rows.len);
	for (size_t i = 0; i < table->rows.len; i++)
		vec_push(&sorted, &ranked[i]);
	pool__sort(pool, sorted.items, sorted.len, sizeof(struct ranked_row *), compare_pointed_at,
		   NULL);
	for (size_t i = 0; i < table->rows.len; i++)
		table->rows.items[i] = sorted.items[i]->row;
}

static void order_by_insertion(struct hist_table *table, struct ranked_row *ranked)
{
	struct row_tree tree = RB_INITIALIZER(&tree);
	struct ranked_row *next;
	size_t count = 0;

	for (size_t i = 0; i < table->rows.len; i++)
		RB_INSERT(row_tree, &tree, &ranked[i]);
	RB_FOREACH(next, row_tree, &tree)
		table->rows.items[count++] = next->row;
}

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

static int compare_whole_rows(const void *left, const void *right, void *context)
{
	const struct ordering *ordering = context;

	return hists__compare_rows(ordering->hists, ordering->table,
				   *(struct hist_row *const *)left,
				   *(struct hist_row *const *)right, ALL_LEVELS);
}

static void order_by_first_event(struct hists *hists, struct hist_table *table)
{
	autofree struct ranked_row *ranked = xreallocarray(NULL, table->rows.len, sizeof(*ranked));
	const struct metric *metric =
		hists->layout.order.len ? hists->layout.order.items[0].metric : NULL;
	const struct ordering ordering = { hists, table };
	/* The rule for callers compares rows of one thread only, so it is not transitive. */
	bool insertion_shows = hists->with_children && hists->with_graphs;

	if (insertion_shows)
		qsort_r(table->rows.items, table->rows.len, sizeof(struct hist_row *),
			compare_by_place, hists);
	for (size_t i = 0; i < table->rows.len; i++) {
		ranked[i] =
			(struct ranked_row){ .row = table->rows.items[i], .ordering = &ordering };
		if (metric)
			ranked[i].first_metric = ranked[i].row->counts[0].values[metric->stored_as];
		summarize_ties(&ordering, &ranked[i]);
	}
	if (insertion_shows)
		order_by_insertion(table, ranked);
	else
		order_by_sorting(session__pool(hists->session), table, ranked);
}

void hists__order_rows(struct hists *hists, struct hist_table *table)
{
	if (table->rows.len && hists->options->sort_event)
		qsort_r(table->rows.items, table->rows.len, sizeof(struct hist_row *),
			compare_whole_rows, &(struct ordering){ hists, table });
	else if (table->rows.len)
		order_by_first_event(hists, table);
}
