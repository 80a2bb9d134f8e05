#include "output/text/report-table.h"

#include "output/text/table.h"

const char *report_text__heading(const struct hists *hists, const struct column *column)
{
	const char *fields = hists->options->columns.fields;
	bool beside_children = hists->with_children && (!fields || fields[0] == '+');

	if (column->key)
		return column->key->heading;
	return beside_children && column->metric == &metrics[METRIC_SELF] ? "Self" :
									    column->metric->heading;
}

bool report_text__adds_amount(const struct hists *hists, const struct hist_table *table,
			      const struct metric *metric)
{
	const struct column_request *columns = &hists->options->columns;

	return hist_table__is_of_heap(table) && !columns->widths &&
	       (!columns->fields || columns->fields[0] == '+') &&
	       (metric == &metrics[METRIC_SELF] || metric == &metrics[METRIC_CHILDREN]);
}

bool table_printer__adds_amount(const struct table_printer *printer, const struct metric *metric)
{
	return !printer->style->separator &&
	       report_text__adds_amount(printer->hists, printer->table, metric);
}

static void print_metric(const struct table_printer *printer, const struct column *column,
			 const struct hist_row *row, u32 padded_width)
{
	const struct metric *metric = column->metric;
	u32 width = column->chosen_width ? column->chosen_width : metric->width;
	struct output *out = printer->out;
	size_t start = out->text.len;

	width = printer->style->separator ? 0 : width - 1;
	for (u32 i = 0; i < printer->table->nr_events; i++) {
		u64 value = row->counts[i].values[metric->stored_as];

		if (metric->is_percent) {
			padded_width += table__print_spaced_percent(
				out, table_total__share(&printer->table->totals[i], metric, value),
				width);
		} else {
			strbuf__add_char(&out->text, ' ');
			strbuf__add_decimal(&out->text, value, width, ' ');
		}
		if (table_printer__adds_amount(printer, metric))
			strbuf__addf(&out->text, " %*s", HEAP_AMOUNT_WIDTH - 1,
				     heap_amount(printer->table, value).text);
	}
	strbuf__pad(&out->text, start, padded_width);
}

static void print_key(const struct table_printer *printer, const struct column *column,
		      const struct hist_row *row, u32 width, bool is_last)
{
	const struct cell *cell = hist_row__cell(printer->hists, row, column->key_index);
	const char *text = cell->text;
	size_t length = cell->length;
	char product[24];

	if (column->key->times_samples) {
		length = (size_t)snprintf(product, sizeof(product), "%llu",
					  hist_row__number(printer->hists, row, column->key_index));
		text = product;
	}
	table__print_cell(printer->out, column, text, length, width, printer->style->separator,
			  is_last);
}

void table_printer__print_value(const struct table_printer *printer, size_t index,
				const struct hist_row *row, bool is_last)
{
	const struct column *column = &printer->hists->layout.shown.items[index];

	if (column->metric)
		print_metric(printer, column, row, is_last ? 0 : printer->widths.items[index]);
	else
		print_key(printer, column, row, printer->widths.items[index], is_last);
}
