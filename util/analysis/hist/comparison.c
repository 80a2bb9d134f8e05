#include "analysis/hist/comparison.h"

#include <float.h>
#include <math.h>

#include "base/number.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/lacking.h"
#include "format/event/kinds.h"

struct row_order {
	const struct comparison *comparison;
	const struct computation *computation;
	size_t side;
};

static struct error *parse_weights(struct computation *computation, const char *text)
{
	autofree char *copy = xstrdup(text ? text : "");
	char *second = copy;
	const char *first = strsep(&second, ",");

	if (!second || !parse_s64(first, &computation->baseline_weight) ||
	    !parse_s64(second, &computation->side_weight))
		return error__new("wdiff takes two whole numbers, as in wdiff:1,2");
	return NULL;
}

struct error *option_computation(void *target, const char *argument)
{
	static const char *const names[] = { [COMPUTE_DELTA_ABS] = "delta-abs",
					     [COMPUTE_DELTA] = "delta",
					     [COMPUTE_RATIO] = "ratio",
					     [COMPUTE_WEIGHTED] = "wdiff" };
	struct computation *computation = target;
	autofree char *copy = xstrdup(argument);
	char *weights = copy;
	struct suggestion nearest = { .typed = text_trim(strsep(&weights, ":")) };

	if (str_equal(nearest.typed, "cycles"))
		return lacking__refuse("diff", LACKS_VALUE, "-c=cycles");
	for (size_t method = 0; method < ARRAY_SIZE(names); method++) {
		suggestion__offer(&nearest, names[method]);
		if (!str_equal(nearest.typed, names[method]))
			continue;
		computation->method = (enum compute_method)method;
		if (method == COMPUTE_WEIGHTED)
			return parse_weights(computation, weights);
		return weights ? error__new("%s takes no weights", names[method]) : NULL;
	}
	return suggestion__error(&nearest, "method",
				 "the methods are delta, delta-abs, ratio and wdiff:W1,W2");
}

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
			.ranks = arena__zalloc(&comparison->storage,
					       comparison->nr_sides * sizeof(u32)),
		};

		for (u32 key = 0; key < nr_keys; key++)
			added.cells[key] = hist_row__cell(hists, row, key);
		vec_push(&comparison->rows, added);
	}
	comparison->rows.items[index].rows[side] = row;
	for (u32 key = 0; key < nr_keys; key++) {
		const struct cell **shown = &comparison->rows.items[index].cells[key];

		if ((*shown)->plain &&
		    !str_equal((*shown)->text, hist_row__cell(hists, row, key)->text))
			*shown = (*shown)->plain;
	}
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
	return percent_of(compared_row__period(row, side),
			  comparison->sides[side].table->totals[0].period);
}

long double comparison__result(const struct comparison *comparison,
			       const struct computation *computation,
			       const struct compared_row *row, size_t side)
{
	long double baseline = compared_row__period(row, 0),
		    period = compared_row__period(row, side);

	if (comparison__is_of_amounts(comparison, computation) && comparison->sides[side].table)
		return period - baseline;
	if (!row->rows[side])
		return NAN;
	if (computation->method < COMPUTE_RATIO)
		return comparison__share(comparison, row, side) -
		       comparison__share(comparison, row, 0);
	if (!baseline)
		return NAN;
	if (computation->method == COMPUTE_RATIO)
		return (double)period / (double)baseline;
	return period * computation->side_weight - baseline * computation->baseline_weight;
}

void comparison__keep_paired(struct comparison *comparison)
{
	size_t kept = 0;

	vec_for_each(row, &comparison->rows) {
		bool is_elsewhere = false;

		for (size_t side = 1; side < comparison->nr_sides; side++)
			is_elsewhere |= row->rows[side] != NULL;
		if (row->rows[0] && is_elsewhere)
			comparison->rows.items[kept++] = *row;
	}
	comparison->rows.len = kept;
}

static long double sort_value(const struct row_order *order, const struct compared_row *row,
			      size_t side)
{
	long double result;

	if (!row->rows[side] && !comparison__is_of_amounts(order->comparison, order->computation))
		return -INFINITY;
	if (side == 0)
		return compared_row__period(row, 0);
	result = comparison__result(order->comparison, order->computation, row, side);
	if (isnan(result))
		return -DBL_MAX;
	return order->computation->method == COMPUTE_DELTA_ABS ? fabsl(result) : result;
}

static int compare_on_side(const struct row_order *order, const struct compared_row *a,
			   const struct compared_row *b, size_t side)
{
	long double first = sort_value(order, a, side), second = sort_value(order, b, side);

	return COMPARE(second, first);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct row_order *order = context;
	const struct compared_row *a = left, *b = right;
	int result = compare_on_side(order, a, b, order->side);

	for (size_t side = 0; !result && side < order->comparison->nr_sides; side++)
		result = compare_on_side(order, a, b, side);
	for (size_t side = 1; !result && side < order->comparison->nr_sides; side++)
		result = COMPARE(compared_row__period(b, side), compared_row__period(a, side));
	for (size_t key = 0; !result && key < count_keys(order->comparison); key++)
		result = cell__compare(a->cells[key], b->cells[key]);
	return result;
}

void comparison__order(struct comparison *comparison, const struct computation *computation,
		       size_t side)
{
	if (comparison->rows.len)
		qsort_r(comparison->rows.items, comparison->rows.len, sizeof(struct compared_row),
			compare_rows, &(struct row_order){ comparison, computation, side });
}

static int compare_periods(const void *left, const void *right, void *side)
{
	return COMPARE(compared_row__period(right, *(size_t *)side),
		       compared_row__period(left, *(size_t *)side));
}

void comparison__rank(struct comparison *comparison)
{
	struct compared_row *rows = comparison->rows.items;

	for (size_t side = 0; rows && side < comparison->nr_sides; side++) {
		qsort_r(rows, comparison->rows.len, sizeof(*rows), compare_periods, &side);
		for (u32 i = 0; i < comparison->rows.len; i++) {
			bool ties = i && !compare_periods(&rows[i - 1], &rows[i], &side);

			rows[i].ranks[side] = ties ? rows[i - 1].ranks[side] : i + 1;
		}
	}
}

void comparison__free(struct comparison *comparison)
{
	vec_free(&comparison->rows);
	arena__free(&comparison->storage);
}

const struct hist_table *hists__matching_table(const struct hists *hists, const struct hists *other,
					       const struct hist_table *table)
{
	size_t earlier = 0;

	/* An event that was recorded twice, as cycles:u and cycles:k, pairs by name or else in
	 * order. */
	vec_for_each(candidate, &hists->tables) {
		if (evsel__pairs_with(candidate->leader, table->leader) &&
		    strcmp(evsel__name(candidate->leader), evsel__name(table->leader)) == 0)
			return candidate;
	}
	for (const struct hist_table *before = other->tables.items; before < table; before++)
		earlier += evsel__pairs_with(before->leader, table->leader);
	vec_for_each(candidate, &hists->tables) {
		if (evsel__pairs_with(candidate->leader, table->leader) && !earlier--)
			return candidate;
	}
	return NULL;
}
