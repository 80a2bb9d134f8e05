#include "ui/diff-text.h"

#include "ui/table.h"

#define BASELINE_WIDTH 8
#define DELTA_WIDTH 9

static u32 widest_cell(const struct comparison *comparison, u32 key_index)
{
	u32 widest = 0;

	vec_for_each(row, &comparison->rows)
		widest = MAX(widest, row->cells[key_index]->width);
	return widest;
}

static void print_change(struct output *out, const struct comparison *comparison,
			 const struct compared_row *row)
{
	char change[32] = "";

	if (row->rows[1])
		snprintf(change, sizeof(change), "%+.2f%%",
			 comparison__share(comparison, row, 1) -
				 comparison__share(comparison, row, 0));
	strbuf__add_right(&out->text, change, strlen(change), DELTA_WIDTH);
}

static void print_row(struct output *out, const struct comparison *comparison,
		      const struct compared_row *row, const struct heading *heading,
		      const char *separator)
{
	const column_list *columns = &comparison->sides[0].hists->layout.shown;

	table__print_gap(out, separator, true);
	if (row->rows[0])
		table__print_percent(out, comparison__share(comparison, row, 0), BASELINE_WIDTH);
	else
		strbuf__fill(&out->text, ' ', BASELINE_WIDTH);
	table__print_gap(out, separator, false);
	print_change(out, comparison, row);
	vec_for_each(column, columns) {
		const struct cell *cell = row->cells[column->key_index];

		if (column->hidden)
			continue;
		table__print_gap(out, separator, false);
		table__print_cell(out, column, cell->text, cell->length, heading++->width,
				  separator, column == &vec_last(columns));
	}
	strbuf__add_char(&out->text, '\n');
}

void diff_text__print(struct output *out, const struct comparison *comparison,
		      const struct diff_style *style)
{
	autovec heading_list headings = { 0 };
	size_t first_key;

	vec_push(&headings, { "Baseline", BASELINE_WIDTH, true });
	vec_push(&headings, { "Delta Abs", DELTA_WIDTH, true });
	first_key = headings.len;
	vec_for_each(column, &comparison->sides[0].hists->layout.shown) {
		if (!column->hidden)
			vec_push(&headings,
				 { column->key->heading,
				   table__key_width(column,
						    widest_cell(comparison, column->key_index)),
				   false });
	}
	if (!style->quiet) {
		strbuf__addf(&out->text, "# Event '%s'\n#\n",
			     evsel__name(comparison->sides[0].table->leader));
		table__print_headings(out, &headings, style->separator);
	}
	vec_for_each(row, &comparison->rows) {
		print_row(out, comparison, row, headings.items + first_key, style->separator);
		if (!output__relieve(out))
			break;
	}
}
