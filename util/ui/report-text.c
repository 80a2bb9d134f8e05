#include "ui/report-text.h"

#include "ui/graph-text.h"
#include "ui/table.h"

#define UNRESOLVED_DSO_WIDTH 16

struct table_printer {
	struct output *out;
	struct hists *hists;
	const struct hist_table *table;
	const struct report_style *style;
	u32_vec widths; /* one for each column of the layout */
};

static void add_event_names(struct strbuf *text, const struct hists *hists,
			    const struct hist_table *table)
{
	bool is_named_group = table->nr_events > 1 && !hists->options->one_group;

	if (is_named_group)
		strbuf__addf(text, "%s { ",
			     table->leader->group_name ? table->leader->group_name : "anon group");
	for (u32 i = 0; i < table->nr_events; i++)
		strbuf__addf(
			text, "%s%s", i ? ", " : "",
			evsel__name(evlist__at(hists->session->evlist, table->leader->index + i)));
	if (is_named_group)
		strbuf__add_str(text, " }");
}

static struct table_total sum_totals(const struct hist_table *table)
{
	struct table_total sum = { 0 };

	for (u32 i = 0; i < table->nr_events; i++) {
		sum.period += table->totals[i].period;
		sum.samples += table->totals[i].samples;
	}
	return sum;
}

static void print_title(const struct table_printer *printer)
{
	const struct column_request *columns = &printer->hists->options->columns;
	const char *time = printer->hists->session->options->time;
	struct table_total sum = sum_totals(printer->table);
	struct strbuf *text = &printer->out->text;
	const char *unit = " KMG";

	for (; sum.samples > 1000 && unit[1]; unit++)
		sum.samples /= 1000;
	strbuf__addf(text, "# Samples: %llu%c of event%s '", sum.samples, *unit,
		     printer->table->nr_events > 1 ? "s" : "");
	add_event_names(text, printer->hists, printer->table);
	strbuf__add_char(text, '\'');
	if (time)
		strbuf__addf(text, " (time slices: %s)", time);
	if (columns->mode == HIST_MEMORY)
		strbuf__addf(text, "\n# Total weight : %llu\n# Sort order   : %s\n#\n", sum.period,
			     columns->sort ? columns->sort : columns->default_sort);
	else
		strbuf__addf(text, "\n# Event count (approx.): %llu\n#\n", sum.period);
}

static const char *metric_heading(const struct hists *hists, const struct metric *metric)
{
	return hists->with_children && metric == &metrics[METRIC_SELF] ? "Self" : metric->heading;
}

static u32 widest_cell(const struct table_printer *printer, const struct column *column)
{
	const struct hists *hists = printer->hists;
	bool is_dso = column->key->describe == cell__describe_dso;
	/* Upstream leaves room for an address in the DSO's column, which it once showed there. */
	bool widens = is_dso && !printer->style->separator && !hists->options->columns.widths &&
		      !hists->session->options->filter.dsos.len;
	u32 widest = 0;

	vec_for_each(row, &printer->table->rows) {
		widest = MAX(widest, hist_row__cell(hists, *row, column->key_index)->width);
		if (widens && widest < UNRESOLVED_DSO_WIDTH &&
		    !machine__symbol(hists->machine, (*row)->frame))
			widest = UNRESOLVED_DSO_WIDTH;
	}
	return widest;
}

static u32 column_width(const struct table_printer *printer, const struct column *column)
{
	const struct metric *metric = column->metric;
	u32 width;

	if (!metric)
		return table__key_width(column, widest_cell(printer, column));
	width = column->chosen_width ? column->chosen_width : metric->width;
	if (printer->table->nr_events > 1)
		width = MAX(width, printer->table->nr_events * metric->width);
	return MAX(width, (u32)strlen(metric_heading(printer->hists, metric)));
}

static void lay_out_columns(struct table_printer *printer)
{
	autovec heading_list headings = { 0 };

	vec_for_each(column, &printer->hists->layout.shown) {
		const char *text = column->metric ? metric_heading(printer->hists, column->metric) :
						    column->key->heading;
		u32 width = column_width(printer, column);

		vec_push(&printer->widths, width);
		if (!column->hidden)
			vec_push(&headings, { text, width, column->metric != NULL });
	}
	if (!printer->style->quiet)
		table__print_headings(printer->out, &headings, printer->style->separator);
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

		strbuf__add_char(&out->text, ' ');
		if (metric->is_percent)
			table__print_percent(
				out, percent_of(value, printer->table->totals[i].period), width);
		else
			strbuf__add_decimal(&out->text, value, width, ' ');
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
					  cell->number * row->counts[0].values[METRIC_SAMPLES]);
		text = product;
	}
	table__print_cell(printer->out, column, text, length, width, printer->style->separator,
			  is_last);
}

static void print_row(const struct table_printer *printer, const struct hist_row *row)
{
	const column_list *columns = &printer->hists->layout.shown;
	bool is_first = true;

	for (size_t i = 0; i < columns->len; i++) {
		const struct column *column = &columns->items[i];
		bool is_last = i + 1 == columns->len;

		if (column->hidden)
			continue;
		table__print_gap(printer->out, printer->style->separator, is_first);
		is_first = false;
		if (column->metric)
			print_metric(printer, column, row, is_last ? 0 : printer->widths.items[i]);
		else
			print_key(printer, column, row, printer->widths.items[i], is_last);
	}
	strbuf__add_char(&printer->out->text, '\n');
}

static void print_table(struct table_printer *printer)
{
	const struct hist_table *table = printer->table;
	struct graph_printer graphs;

	if (!printer->style->quiet)
		print_title(printer);
	lay_out_columns(printer);
	graph_printer__init(&graphs, printer->out, printer->hists, table);
	vec_for_each(row, &table->rows) {
		if (percent_of(hist_row__weight(printer->hists, *row), table->totals[0].period) <
		    printer->style->percent_limit)
			continue;
		print_row(printer, *row);
		graph_printer__print(&graphs, *row);
		if (!output__relieve(printer->out))
			break;
	}
	graph_printer__free(&graphs);
	strbuf__add_str(&printer->out->text, "\n\n");
	vec_free(&printer->widths);
}

static const char *choose_tip(const struct hists *hists)
{
	if (hists->with_children)
		return "Children includes a function's callees; --no-children ranks functions by "
		       "their own cost";
	if (hists->with_graphs)
		return "-g folded prints each call stack on one line";
	return "'perf record -g' also shows who called each function";
}

void report_text__print(struct output *out, struct hists *hists, const struct report_style *style)
{
	if (!style->quiet) {
		table__print_hidden_columns(out, &hists->layout, &hists->session->options->filter);
		strbuf__addf(&out->text, "#\n# Total Lost Samples: %llu\n#\n",
			     hists->session->totals.lost_samples);
	}
	vec_for_each(table, &hists->tables) {
		if (style->show_empty || sum_totals(table).samples)
			print_table(&(struct table_printer){
				.out = out, .hists = hists, .table = table, .style = style });
	}
	if (!style->quiet)
		strbuf__addf(&out->text, "#\n# (Tip: %s)\n#\n", choose_tip(hists));
}
