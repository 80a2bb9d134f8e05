#include "output/browser/outline-text.h"

#include "binary/symbol/short-name.h"
#include "output/text/report-text.h"

#define GAP 2
#define INDENT 3
#define MEASURED_ROWS 2000
#define NARROWEST_CUT 8
#define ROOM_FOR_LAST_COLUMN 36

static void put(const struct outline_text *text, enum terminal_style style, const char *piece)
{
	if (text->out)
		strbuf__add_str(text->out, piece);
	else
		terminal__write(style, piece);
}

static void put_spaces(const struct outline_text *text, int count)
{
	autofree char *spaces = xasprintf("%*s", MAX(count, 0), "");

	put(text, STYLE_PLAIN, spaces);
}

static void add_name(const struct outline_text *text, const char *name, struct strbuf *out)
{
	if (text->full_names)
		strbuf__add_str(out, name);
	else
		short_name__add(out, name);
}

static void add_cell(const struct outline_text *text, const struct column *column,
		     const struct hist_row *row, struct strbuf *out)
{
	const struct hists *hists = text->outline->hists;
	const char *cell = hist_row__cell(hists, row, column->key_index)->text;

	if (column->key->times_samples)
		strbuf__add_decimal(out, hist_row__number(hists, row, column->key_index), 0, ' ');
	else if (column->key->has_level || !strcmp(column->key->name, "parent"))
		add_name(text, cell, out);
	else
		strbuf__add_str(out, cell);
}

static int natural_width(const struct outline_text *text, const struct column *column)
{
	const struct outline *outline = text->outline;
	int width = (int)strlen(report_text__heading(outline->hists, column));
	STRBUF(cell);

	if (column->metric) {
		u32 each = MAX(column->chosen_width, column->metric->width);

		if (report_text__adds_amount(outline->hists, outline->table, column->metric))
			each += HEAP_AMOUNT_WIDTH;
		return MAX(width, (int)(each * outline->table->nr_events));
	}
	if (column->chosen_width)
		return (int)column->chosen_width;
	for (size_t i = 0; i < outline->rows.len && (i < MEASURED_ROWS || text->out); i++) {
		strbuf__clear(&cell);
		add_cell(text, column, outline->rows.items[i].row, &cell);
		width = MAX(width, terminal__text_width(strbuf__str(&cell)));
	}
	return width;
}

/* Part of a number would read as another number. */
static bool can_be_cut(const struct column *column)
{
	return column->key && !column->key->never_cut && !column->key->is_cost &&
	       !column->key->right_aligned;
}

static bool is_last(const struct outline_text *text, const struct shown_column *shown)
{
	return shown == &vec_last(&text->columns);
}

static bool narrow_widest(struct outline_text *text)
{
	struct shown_column *widest = NULL;
	int most = NARROWEST_CUT;

	vec_for_each(shown, &text->columns) {
		bool is_name = shown->column->key && shown->column->key->has_level;
		/* A function's name is worth three times the room of another. */
		int claim = is_name ? shown->width / 3 : shown->width;

		if (can_be_cut(shown->column) && !shown->column->chosen_width &&
		    !is_last(text, shown) && claim > most &&
		    shown->width > (int)strlen(shown->column->key->heading)) {
			most = claim;
			widest = shown;
		}
	}
	if (widest)
		widest->width--;
	return widest != NULL;
}

void outline_text__fit(struct outline_text *text, int room)
{
	const struct outline *outline = text->outline;
	int needed = 0;

	text->columns.len = 0;
	vec_for_each(column, &outline->hists->layout.shown) {
		if (!column->hidden && hist_table__has_key(outline->table, column->key) &&
		    !(column->key && column->key->is_filler))
			vec_push(&text->columns, { column, natural_width(text, column) });
	}
	vec_for_each(shown, &text->columns)
		needed += GAP + (is_last(text, shown) ? MIN(shown->width, ROOM_FOR_LAST_COLUMN) :
							shown->width);
	while (needed-- > room && !text->full_names && narrow_widest(text))
		;
}

static void cut_to(struct strbuf *cell, int width)
{
	if (terminal__text_width(strbuf__str(cell)) <= width)
		return;
	strbuf__set_len(cell, terminal__fitting_length(cell->data, cell->len, width - 1));
	strbuf__add_str(cell, terminal__is_utf8() ? "…" : "~");
}

static void put_in_column(const struct outline_text *text, const struct shown_column *shown,
			  enum terminal_style style, struct strbuf *cell)
{
	const struct column *column = shown->column;
	bool is_right = !column->key || column->key->right_aligned;
	int spare;

	if (can_be_cut(column) && (column->chosen_width || !is_last(text, shown)))
		cut_to(cell, shown->width);
	spare = shown->width - terminal__text_width(strbuf__str(cell));
	put_spaces(text, is_right ? spare : 0);
	put(text, style, strbuf__str(cell));
	if (!is_last(text, shown))
		put_spaces(text, GAP + (is_right ? 0 : MAX(spare, 0)));
}

void outline_text__write_headings(const struct outline_text *text)
{
	put_spaces(text, GAP);
	vec_for_each(shown, &text->columns) {
		STRBUF(heading);

		strbuf__add_str(&heading,
				report_text__heading(text->outline->hists, shown->column));
		put_in_column(text, shown, STYLE_HEADING, &heading);
	}
}

static void put_metric(const struct outline_text *text, const struct shown_column *shown,
		       const struct hist_row *row)
{
	const struct hist_table *table = text->outline->table;
	const struct metric *metric = shown->column->metric;
	bool adds_amount = report_text__adds_amount(text->outline->hists, table, metric);
	int width = shown->width / (int)table->nr_events - (adds_amount ? HEAP_AMOUNT_WIDTH : 0);

	put_spaces(text, shown->width % (int)table->nr_events);
	for (u32 i = 0; i < table->nr_events; i++) {
		u64 value = row->counts[i].values[metric->stored_as];
		double percent = metric->is_percent ?
					 table_total__share(&table->totals[i], metric, value) :
					 0;
		autofree char *number = metric->is_percent ?
						xasprintf("%*.2f%%", width - 1, percent) :
						xasprintf(" %*llu", width - 1, value);

		put(text, terminal__percent_style(percent), number);
		if (adds_amount) {
			autofree char *amount = xasprintf(" %*s", HEAP_AMOUNT_WIDTH - 1,
							  heap_amount(table, value).text);

			put(text, STYLE_PLAIN, amount);
		}
	}
	put_spaces(text, GAP);
}

frame_id outline_line__frame(const struct hists *hists, const struct outline_line *line)
{
	return line->branch ? call_branch__frame(hists, line->branch, line->step) :
			      line->row->frame;
}

const char *frame__dso_name(const struct frame *frame, bool in_full)
{
	const struct dso *dso = frame__dso(frame);

	if (!dso)
		return "[unknown]";
	return in_full ? dso->long_name : dso->short_name;
}

static void put_call(const struct outline_text *text, const struct outline_line *line)
{
	const struct hists *hists = text->outline->hists;
	enum graph_value value = hists->options->graph.value;
	const struct call_branch *branch = line->branch;
	double percent = percent_of(branch->total, line->whole);
	STRBUF(number);
	STRBUF(name);

	if (value == GRAPH_PERCENT)
		strbuf__addf(&number, "%.2f%% ", percent);
	else
		strbuf__addf(&number, "%llu ",
			     value == GRAPH_PERIOD ? branch->total : branch->total_samples);
	if (value == GRAPH_PERCENT && hist_table__is_of_heap(text->outline->table))
		strbuf__addf(&number, "(%s) ",
			     heap_amount(text->outline->table, branch->total).text);
	if (!line->step)
		put(text, terminal__percent_style(percent), number.data);
	add_name(text, call_branch__node(hists, branch, line->step)->label, &name);
	put(text, STYLE_PLAIN, strbuf__str(&name));
	if (!text->dsos_in_graphs)
		return;
	put_spaces(text, GAP);
	put(text, STYLE_FAINT,
	    frame__dso_name(hists__frame(hists, outline_line__frame(hists, line)), false));
}

void outline_text__write_line(const struct outline_text *text, const struct outline_line *line)
{
	static const char *const signs[] = {
		[FOLD_NONE] = "  ", [FOLD_CLOSED] = "+ ", [FOLD_OPEN] = "- "
	};

	put_spaces(text, INDENT * (int)line->depth);
	put(text, STYLE_PLAIN, signs[line->fold]);
	if (line->branch) {
		put_call(text, line);
		return;
	}
	vec_for_each(shown, &text->columns) {
		STRBUF(cell);

		if (shown->column->metric) {
			put_metric(text, shown, line->row);
			continue;
		}
		add_cell(text, shown->column, line->row, &cell);
		put_in_column(text, shown, STYLE_PLAIN, &cell);
	}
}

void outline_text__describe(const struct outline_text *text, const struct outline_line *line,
			    struct strbuf *out)
{
	const struct outline_text in_full = { .outline = text->outline, .full_names = true };
	const struct hists *hists = text->outline->hists;
	const struct frame *frame = hists__frame(hists, outline_line__frame(hists, line));

	if (line->branch) {
		strbuf__addf(out, "%s\nin %s\n",
			     call_branch__node(hists, line->branch, line->step)->label,
			     frame__dso_name(frame, true));
		return;
	}
	vec_for_each(shown, &text->columns) {
		if (!shown->column->key)
			continue;
		strbuf__addf(out, "%s: ", shown->column->key->name);
		if (shown->column->key->describe == cell__describe_dso)
			strbuf__add_str(out, frame__dso_name(frame, true));
		else
			add_cell(&in_full, shown->column, line->row, out);
		strbuf__add_char(out, '\n');
	}
}
