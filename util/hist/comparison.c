#include "hist/comparison.h"

#include <math.h>

struct change_order {
	const struct comparison *comparison;
	size_t side;
};

static size_t count_keys(const struct comparison *comparison)
{
	return comparison->sides[0].hists->layout.keys.len;
}

static void pair_row(struct comparison *comparison, struct intern_table *identities, size_t side,
		     const struct hist_row *row)
{
	const struct hists *hists = comparison->sides[side].hists;
	size_t nr_keys = count_keys(comparison);
	STRBUF(identity);
	u32 index;

	for (u32 key = 0; key < nr_keys; key++) {
		const struct cell *cell = hist_row__cell(hists, row, key);

		strbuf__add_u32(&identity, cell->order_size);
		strbuf__add(&identity, cell->order, cell->order_size);
	}
	index = intern__add(identities, identity.data, identity.len);
	if (index == comparison->rows.len) {
		struct compared_row added = {
			.cells =
				arena__alloc(&comparison->storage, nr_keys * sizeof(struct cell *)),
			.rows = arena__zalloc(&comparison->storage,
					      comparison->nr_sides * sizeof(struct hist_row *)),
		};

		for (u32 key = 0; key < nr_keys; key++)
			added.cells[key] = hist_row__cell(hists, row, key);
		vec_push(&comparison->rows, added);
	}
	comparison->rows.items[index].rows[side] = row;
}

void comparison__init(struct comparison *comparison, const struct compared_side *sides,
		      size_t nr_sides)
{
	struct intern_table identities = { 0 };

	*comparison = (struct comparison){ .sides = sides, .nr_sides = nr_sides };
	for (size_t side = 0; side < nr_sides; side++) {
		if (!sides[side].table)
			continue;
		vec_for_each(row, &sides[side].table->rows)
			pair_row(comparison, &identities, side, *row);
	}
	intern__free(&identities);
}

double comparison__share(const struct comparison *comparison, const struct compared_row *row,
			 size_t side)
{
	if (!row->rows[side])
		return 0;
	return percent_of(row->rows[side]->counts[0].values[METRIC_SELF],
			  comparison->sides[side].table->totals[0].period);
}

static double size_of_change(const struct change_order *order, const struct compared_row *row)
{
	if (!row->rows[order->side])
		return -1;
	return fabs(comparison__share(order->comparison, row, order->side) -
		    comparison__share(order->comparison, row, 0));
}

static int compare_changes(const void *left, const void *right, void *context)
{
	const struct change_order *order = context;
	const struct compared_row *a = left, *b = right;
	int result = COMPARE(size_of_change(order, b), size_of_change(order, a));

	if (!result)
		result = COMPARE(comparison__share(order->comparison, b, 0),
				 comparison__share(order->comparison, a, 0));
	for (size_t key = 0; !result && key < count_keys(order->comparison); key++)
		result = cell__compare(a->cells[key], b->cells[key]);
	return result;
}

void comparison__order_by_change(struct comparison *comparison, size_t side)
{
	if (comparison->rows.len)
		qsort_r(comparison->rows.items, comparison->rows.len, sizeof(struct compared_row),
			compare_changes, &(struct change_order){ comparison, side });
}

void comparison__free(struct comparison *comparison)
{
	vec_free(&comparison->rows);
	arena__free(&comparison->storage);
}

static bool is_same_event(struct evsel *a, struct evsel *b)
{
	/* A tracepoint's number differs from one boot to the next. */
	if (a->attr.type == PERF_TYPE_TRACEPOINT && b->attr.type == PERF_TYPE_TRACEPOINT)
		return strcmp(evsel__name(a), evsel__name(b)) == 0;
	return evsel__is(a, b->attr.type, b->attr.config);
}

const struct hist_table *hists__matching_table(const struct hists *hists, const struct hists *other,
					       const struct hist_table *table)
{
	size_t earlier = 0;

	/* An event that was recorded twice, as cycles:u and cycles:k, pairs by name or else in
	 * order. */
	vec_for_each(candidate, &hists->tables) {
		if (is_same_event(candidate->leader, table->leader) &&
		    strcmp(evsel__name(candidate->leader), evsel__name(table->leader)) == 0)
			return candidate;
	}
	for (const struct hist_table *before = other->tables.items; before < table; before++)
		earlier += is_same_event(before->leader, table->leader);
	vec_for_each(candidate, &hists->tables) {
		if (is_same_event(candidate->leader, table->leader) && !earlier--)
			return candidate;
	}
	return NULL;
}
