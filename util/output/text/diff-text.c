#include "output/text/diff-text.h"

#include <math.h>

#include "base/text.h"
#include "format/event/kinds.h"
#include "output/text/heap-amount.h"
#include "output/text/table.h"

#define COUNT_WIDTH 14
#define FORMULA_WIDTH 70

enum field_kind {
	FIELD_BASELINE,
	FIELD_RESULT,
	FIELD_FORMULA,
	FIELD_PERIOD,
	FIELD_DISPLACEMENT,
};

/* A column of numbers about one side. */
struct field {
	enum field_kind kind;
	size_t side;
	u32 width;
	char heading[40];
};

struct diff_table {
	struct output *out;
	const struct comparison *comparison;
	const struct diff_style *style;
	bool has_amounts; /* bytes or calls in place of shares */
	VEC(struct field) fields;
	heading_list headings; /* the fields', then the keys' */
	struct strbuf cell;
};

static void add_field(struct diff_table *table, enum field_kind kind, size_t side,
		      const char *heading, u32 least_width)
{
	struct field field = { .kind = kind, .side = side };

	snprintf(field.heading, sizeof(field.heading),
		 table->comparison->nr_sides > 2 ? "%s/%zu" : "%s", heading, side);
	field.width = MAX(least_width, (u32)strlen(field.heading));
	vec_push(&table->fields, field);
}

static void choose_fields(struct diff_table *table)
{
	static const struct heading results[] = {
		[COMPUTE_DELTA_ABS] = { .text = "Delta Abs", .width = 7 },
		[COMPUTE_DELTA] = { .text = "Delta", .width = 7 },
		[COMPUTE_RATIO] = { .text = "Ratio", .width = COUNT_WIDTH },
		[COMPUTE_WEIGHTED] = { .text = "Weighted diff", .width = COUNT_WIDTH },
	};
	const struct diff_style *style = table->style;
	const struct heading *result = &results[style->computation.method];
	u32 least_width = table->has_amounts ? HEAP_AMOUNT_WIDTH : 0;

	add_field(table, FIELD_BASELINE, 0, "Baseline", least_width);
	if (style->show_periods)
		add_field(table, FIELD_PERIOD, 0, "Base period", COUNT_WIDTH);
	for (size_t side = 1; side < table->comparison->nr_sides; side++) {
		add_field(table, FIELD_RESULT, side, result->text, MAX(result->width, least_width));
		if (style->show_displacement)
			add_field(table, FIELD_DISPLACEMENT, side, "Displ", 0);
		if (style->show_formula)
			add_field(table, FIELD_FORMULA, side, "Formula", FORMULA_WIDTH);
		if (style->show_periods)
			add_field(table, FIELD_PERIOD, side, "Period", COUNT_WIDTH);
	}
}

static void choose_headings(struct diff_table *table)
{
	vec_for_each(field, &table->fields)
		vec_push(&table->headings,
			 { .text = field->heading, .width = field->width, .right_aligned = true });
	vec_for_each(column, &table->comparison->sides[0].hists->layout.shown) {
		u32 widest = 0;

		if (column->hidden)
			continue;
		vec_for_each(row, &table->comparison->rows)
			widest = MAX(widest, row->cells[column->key_index]->width);
		vec_push(&table->headings, { .text = column->key->heading,
					     .width = table__key_width(column, widest) });
	}
}

/* Returns it in percent of the baseline's total. */
static double format_amount(struct diff_table *table, const char *sign, u64 amount)
{
	const struct hist_table *baseline = table->comparison->sides[0].table;

	if (table->style->separator)
		strbuf__addf(&table->cell, "%s%llu", sign, amount);
	else
		strbuf__addf(&table->cell, "%s%s", sign, heap_amount(baseline, amount).text);
	return percent_of(amount, baseline->totals[0].period);
}

/* Returns the number that decides the colour. */
static double format_result(struct diff_table *table, const struct compared_row *row, size_t side)
{
	const struct computation *computation = &table->style->computation;
	long double result = comparison__result(table->comparison, computation, row, side);

	if (isnan(result)) {
		strbuf__add_str(&table->cell, "N/A");
		return 0;
	}
	if (table->has_amounts)
		return format_amount(table, result < 0 ? "-" : "+", (u64)fabsl(result));
	/* Between separators, upstream leaves a weighted difference of zero blank. */
	if (computation->method == COMPUTE_WEIGHTED && table->style->separator && result == 0)
		return 0;
	if (computation->method == COMPUTE_RATIO)
		strbuf__addf(&table->cell, "%*.6f", COUNT_WIDTH, (double)result);
	else if (computation->method == COMPUTE_WEIGHTED)
		strbuf__addf(&table->cell, "%*.0Lf", COUNT_WIDTH, result);
	else
		strbuf__addf(&table->cell, "%+.2f%%", (double)result);
	return (double)result;
}

static void format_formula(struct diff_table *table, const struct compared_row *row, size_t side)
{
	const struct computation *computation = &table->style->computation;
	const struct compared_side *sides = table->comparison->sides;
	u64 period = compared_row__period(row, side), baseline = compared_row__period(row, 0);

	if (table->has_amounts)
		strbuf__addf(&table->cell, "%llu - %llu", period, baseline);
	else if (computation->method == COMPUTE_RATIO)
		strbuf__addf(&table->cell, "%llu / %llu", period, baseline);
	else if (computation->method == COMPUTE_WEIGHTED)
		strbuf__addf(&table->cell, "(%llu * %lld) - (%llu * %lld)", period,
			     computation->side_weight, baseline, computation->baseline_weight);
	else
		strbuf__addf(&table->cell, "(%llu * 100 / %llu) - (%llu * 100 / %llu)", period,
			     sides[side].table->totals[0].period, baseline,
			     sides[0].table->totals[0].period);
}

/* Returns the number that decides the colour. */
static double format_field(struct diff_table *table, const struct field *field,
			   const struct compared_row *row)
{
	size_t side = field->side;
	double share;

	strbuf__clear(&table->cell);
	if (table->has_amounts && field->kind == FIELD_BASELINE)
		return format_amount(table, "", compared_row__period(row, 0));
	if (table->has_amounts && field->kind == FIELD_RESULT)
		return format_result(table, row, side);
	if (!row->rows[side] && (side || field->kind != FIELD_PERIOD))
		return 0;
	switch (field->kind) {
	case FIELD_BASELINE:
		share = comparison__share(table->comparison, row, 0);
		strbuf__addf(&table->cell, table->style->separator ? "%.2f" : "%.2f%%", share);
		return share;
	case FIELD_RESULT:
		return format_result(table, row, side);
	case FIELD_FORMULA:
		format_formula(table, row, side);
		break;
	case FIELD_PERIOD:
		strbuf__add_decimal(&table->cell, compared_row__period(row, side), 0, ' ');
		break;
	case FIELD_DISPLACEMENT:
		if (row->rows[0] && row->ranks[0] != row->ranks[side])
			strbuf__addf(&table->cell, "%+lld", (s64)row->ranks[0] - row->ranks[side]);
		break;
	}
	return 0;
}

static void print_field(struct diff_table *table, const struct field *field,
			const struct compared_row *row)
{
	double size = fabs(format_field(table, field, row));
	struct strbuf *text = &table->out->text;
	bool colored = table->out->color && size > GREEN_FROM_PERCENT;
	size_t start = text->len;

	if (table->style->separator) {
		strbuf__add(text, table->cell.data, table->cell.len);
		strbuf__pad(text, start, field->width);
		return;
	}
	if (colored)
		strbuf__add_str(text, size >= RED_FROM_PERCENT ? "\033[31m" : "\033[32m");
	strbuf__add_right(text, strbuf__str(&table->cell), table->cell.len, field->width);
	if (colored)
		strbuf__add_str(text, "\033[m");
}

static void print_row(struct diff_table *table, const struct compared_row *row)
{
	const column_list *columns = &table->comparison->sides[0].hists->layout.shown;
	const struct heading *heading = table->headings.items + table->fields.len;
	const char *separator = table->style->separator;

	vec_for_each(field, &table->fields) {
		table__print_gap(table->out, separator, field == table->fields.items);
		print_field(table, field, row);
	}
	vec_for_each(column, columns) {
		const struct cell *cell = row->cells[column->key_index];

		if (column->hidden)
			continue;
		table__print_gap(table->out, separator, false);
		table__print_cell(table->out, column, cell->text, cell->length, heading++->width,
				  separator, column == &vec_last(columns));
	}
	strbuf__add_char(&table->out->text, '\n');
}

static void print_files(struct strbuf *text, const struct comparison *comparison)
{
	strbuf__add_str(text, "# Data files:\n");
	for (size_t side = 0; side < comparison->nr_sides; side++) {
		const char *name = comparison->sides[side].hists->session->reader.name;

		strbuf__addf(text, "#  [%zu] ", side);
		text_add_printable(text, name, strlen(name));
		strbuf__add_str(text, side ? " \n" : " (Baseline)\n");
	}
	strbuf__add_str(text, "#\n");
}

static void print_heap_totals(struct strbuf *text, const struct comparison *comparison)
{
	for (size_t side = 0; side < comparison->nr_sides; side++) {
		const struct hist_table *table = comparison->sides[side].table;

		strbuf__addf(text, "%s%s", side ? ", then " : "# Total: ",
			     table ? heap_amount(table, table->totals[0].period).text : "unknown");
	}
	strbuf__add_str(text, "\n#\n");
}

void diff_text__print(struct output *out, const struct comparison *comparison,
		      const struct diff_style *style)
{
	struct diff_table table = { .out = out, .comparison = comparison, .style = style };

	table.has_amounts = comparison__is_of_amounts(comparison, &style->computation);
	choose_fields(&table);
	choose_headings(&table);
	if (!style->quiet) {
		strbuf__addf(&out->text, "# Event '%s'\n#\n",
			     evsel__title(comparison->sides[0].table->leader));
		if (hist_table__is_of_heap(comparison->sides[0].table))
			print_heap_totals(&out->text, comparison);
		if (style->list_files || comparison->nr_sides > 2)
			print_files(&out->text, comparison);
		table__print_headings(out, &table.headings, style->separator);
	}
	vec_for_each(row, &comparison->rows) {
		print_row(&table, row);
		if (!output__relieve(out))
			break;
	}
	vec_free(&table.fields);
	vec_free(&table.headings);
	strbuf__free(&table.cell);
}
