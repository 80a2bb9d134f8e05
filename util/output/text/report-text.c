#include "output/text/report-text.h"

#include "analysis/heap/summary.h"
#include "base/conveyor.h"
#include "base/text.h"
#include "output/text/hierarchy-text.h"
#include "output/text/table.h"

#define UNRESOLVED_DSO_WIDTH 16
#define ROWS_IN_A_BATCH 1024

static void print_title(const struct table_printer *printer)
{
	const struct column_request *columns = &printer->hists->options->columns;
	const char *time = printer->hists->session->options->time;
	struct table_total sum = hist_table__sum(printer->table);
	struct strbuf *text = &printer->out->text;

	strbuf__add_str(text, "# ");
	table__add_samples_title(text, printer->hists, printer->table, sum.samples);
	if (time)
		strbuf__addf(text, " (time slices: %s)", time);
	if (columns->mode == HIST_MEMORY)
		strbuf__addf(text, "\n# Total weight : %llu\n# Sort order   : %s%s\n#\n",
			     sum.period, columns->sort ? columns->sort : columns->default_sort,
			     column_request__has_ipc(columns) ? ",ipc_null" : "");
	else if (evsel__is_bytes(printer->table->leader) &&
		 table_printer__adds_amount(printer, &metrics[METRIC_SELF]))
		strbuf__addf(text, "\n# Event count (approx.): %llu (%s)\n#\n", sum.period,
			     readable_bytes(sum.period).text);
	else
		strbuf__addf(text, "\n# Event count (approx.): %llu\n#\n", sum.period);
}

static u32 widest_cell(const struct table_printer *printer, const struct column *column)
{
	const struct hists *hists = printer->hists;
	bool is_dso = column->key->describe == cell__describe_dso ||
		      column->key->describe == cell__describe_other_dso;
	/* Upstream leaves room for an address in the DSO's column, which it once showed there. */
	bool widens = is_dso && !printer->style->separator && !hists->options->columns.widths &&
		      !hists->session->options->filter.dsos.len;
	u32 widest = 0;

	vec_for_each(row, &printer->table->rows) {
		hist_table__prefetch_after(hists, printer->table, row);
		widest = MAX(widest, hist_row__cell(hists, *row, column->key_index)->width);
		if (widens && widest < UNRESOLVED_DSO_WIDTH &&
		    (!sort_key__is_of_frames(column->key) ?
			     str_equal(hist_row__cell(hists, *row, column->key_index)->text,
				       "[unknown]") :
			     !frame__find_symbol(hists__frame(hists, (*row)->frame))))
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
	if (table_printer__adds_amount(printer, metric))
		width += HEAP_AMOUNT_WIDTH;
	return MAX(width, (u32)strlen(report_text__heading(printer->hists, column)));
}

static bool is_shown(const struct table_printer *printer, const struct column *column)
{
	return !column->hidden && hist_table__has_key(printer->table, column->key);
}

static void print_headings(const struct table_printer *printer)
{
	const column_list *columns = &printer->hists->layout.shown;
	autovec heading_list headings = { 0 };

	for (size_t i = 0; i < columns->len; i++) {
		const struct column *column = &columns->items[i];

		if (is_shown(printer, column))
			vec_push(&headings, { report_text__heading(printer->hists, column),
					      printer->widths.items[i],
					      !column->key || column->key->only_for });
	}
	table__print_headings(printer->out, &headings, printer->style->separator);
}

static void print_row(const struct table_printer *printer, const struct hist_row *row)
{
	const column_list *columns = &printer->hists->layout.shown;
	bool is_first = true;

	for (size_t i = 0; i < columns->len; i++) {
		if (!is_shown(printer, &columns->items[i]))
			continue;
		table__print_gap(printer->out, printer->style->separator, is_first);
		is_first = false;
		table_printer__print_value(printer, i, row, i + 1 == columns->len);
	}
	strbuf__add_char(&printer->out->text, '\n');
}

static void print_rows(struct table_printer *printer, size_t first, size_t end)
{
	struct hist_row *const *rows = printer->table->rows.items;

	for (size_t i = first; i < MIN(end, printer->table->rows.len); i++) {
		hist_table__prefetch_after(printer->hists, printer->table, &rows[i]);
		if (!hist_row__reaches(printer->hists, printer->table, rows[i],
				       printer->style->percent_limit))
			continue;
		print_row(printer, rows[i]);
		if (!printer->hists->with_graphs)
			continue;
		graph_printer__print(&printer->graphs, rows[i]);
		if (!output__relieve(printer->out))
			break;
	}
}

struct row_batches {
	struct conveyor conveyor;
	const struct table_printer *printer;
};

static void print_batch(struct conveyor *conveyor, unsigned int lane, u64 batch,
			struct strbuf *text)
{
	struct table_printer printer =
		*container_of(conveyor, struct row_batches, conveyor)->printer;
	struct output out = { *text, .color = printer.out->color };

	printer.out = &out;
	print_rows(&printer, batch * ROWS_IN_A_BATCH, (batch + 1) * ROWS_IN_A_BATCH);
	*text = out.text;
}

/* A graph can be too long to hold in memory, so only rows without are printed in batches. */
static void print_flat(struct table_printer *printer)
{
	size_t count = printer->table->rows.len;
	struct row_batches batches = { .printer = printer };

	if (!printer->style->quiet)
		print_headings(printer);
	if (printer->hists->with_graphs) {
		graph_printer__expect_rows(&printer->graphs, printer->table,
					   printer->style->percent_limit);
		print_rows(printer, 0, count);
		return;
	}
	conveyor__start(&batches.conveyor, session__pool(printer->hists->session),
			(unsigned int)(count / ROWS_IN_A_BATCH), print_batch, printer->out);
	while (batches.conveyor.nr_added * ROWS_IN_A_BATCH < count &&
	       conveyor__add(&batches.conveyor))
		;
	conveyor__end(&batches.conveyor);
}

static void print_table(struct table_printer *printer)
{
	if (!printer->style->quiet)
		print_title(printer);
	vec_for_each(column, &printer->hists->layout.shown)
		vec_push(&printer->widths, column_width(printer, column));
	graph_printer__init(&printer->graphs, printer->out, printer->hists, printer->table);
	if (printer->hists->options->columns.hierarchy)
		table_printer__print_hierarchy(printer);
	else
		print_flat(printer);
	graph_printer__free(&printer->graphs);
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
	if (evlist__sample_type(hists->session->evlist) &
	    (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER))
		return "-s srcline shows source lines, and 'perf annotate' instructions";
	return "'perf record -g' also shows who called each function";
}

void report_text__print(struct output *out, struct hists *hists, const struct report_style *style)
{
	if (!style->quiet) {
		heap_summary__add(&out->text, hists->session, "# ");
		table__print_hidden_columns(out, &hists->layout, &hists->session->options->filter);
		strbuf__addf(&out->text, "#\n# Total Lost Samples: %llu\n#\n",
			     hists->session->totals.lost_samples);
	}
	vec_for_each(table, &hists->tables) {
		if (style->show_empty || hist_table__sum(table).samples)
			print_table(&(struct table_printer){
				.out = out, .hists = hists, .table = table, .style = style });
	}
	if (!style->quiet)
		strbuf__addf(&out->text, "#\n# (Tip: %s)\n#\n", choose_tip(hists));
}
