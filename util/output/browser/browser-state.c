#include "output/browser/browser-state.h"

#include "analysis/heap/summary.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "output/browser/tty.h"
#include "output/text/heap-amount.h"

bool browser__offers_table(const struct browser *browser, size_t table)
{
	return browser->source->show_empty ||
	       hist_table__sum(&browser->hists->tables.items[table]).samples;
}

void browser__list_rows(struct browser *browser)
{
	outline__show(&browser->outline, browser->hists,
		      &browser->hists->tables.items[browser->table]);
	outline_text__fit(&browser->text, terminal__columns());
}

/* They leave most of the screen to the rows. */
static int count_heap_lines(const struct browser *browser)
{
	return MIN((int)browser->heap_lines.len, terminal__rows() / 4);
}

static void list_heap_totals(struct browser *browser)
{
	STRBUF(text);

	heap_summary__add(&text, browser->hists->session, "");
	str_vec__free(&browser->heap_lines);
	browser->heap_lines = text_pieces(strbuf__str(&text), "\n");
}

void browser__show_loaded(struct browser *browser)
{
	if (browser->table >= browser->hists->tables.len)
		browser->table = 0;
	for (size_t i = 0;
	     i < browser->hists->tables.len && !browser__offers_table(browser, browser->table);
	     i++) {
		if (browser__offers_table(browser, i))
			browser->table = i;
	}
	browser__list_rows(browser);
	list_heap_totals(browser);
	browser->next_refresh_ns = monotonic_ns() + browser->source->refresh_ms * NSEC_PER_MSEC;
}

struct error *browser__reload(struct browser *browser, const struct browser_query *query,
			      bool keeps_selection)
{
	struct outline_bookmark bookmark = outline__bookmark(&browser->outline);

	TRY(browser->source->load(browser->source->owner, query, &browser->hists));
	browser->query = *query;
	browser__show_loaded(browser);
	if (keeps_selection)
		outline__return_to(&browser->outline, bookmark);
	return NULL;
}

bool browser__ask(struct browser *browser, struct browser_query query)
{
	struct error *error;

	terminal__show_progress("Working...");
	error = browser__reload(browser, &query, true);
	if (error)
		browser__draw(browser);
	return terminal__explain(REFUSAL_TITLE, error);
}

static void add_title(const struct browser *browser, struct strbuf *title)
{
	const struct hist_table *table = browser->outline.table;
	struct table_total sum = hist_table__sum(table);

	strbuf__addf(title, "Samples: %llu of event%s '", sum.samples,
		     table->nr_events > 1 ? "s" : "");
	hist_table__add_event_names(title, browser->hists, table);
	if (hist_table__is_of_heap(table)) {
		strbuf__addf(title, "', Total: %s", heap_amount(table, sum.period).text);
		return;
	}
	strbuf__addf(title, "', %s: %llu",
		     browser->hists->options->columns.mode == HIST_MEMORY ? "Total weight" :
									    "Event count (approx.)",
		     sum.period);
}

static void add_narrowing(const struct browser *browser, struct strbuf *status)
{
	const struct hist_zoom *zoom = &browser->query.zoom;

	if (browser->source->time_range)
		strbuf__addf(status, "Time: %s  ", browser->source->time_range);
	if (zoom->by_thread)
		strbuf__addf(status, "Thread: %d  ", zoom->tid);
	if (zoom->comm)
		strbuf__addf(status, "Command: %s  ", zoom->comm);
	if (zoom->dso)
		strbuf__addf(status, "DSO: %s  ", path_basename(zoom->dso));
	if (zoom->kernel_only)
		strbuf__add_str(status, "Kernel  ");
	if (zoom->symbol_part)
		strbuf__addf(status, "Symbol: *%s*  ", zoom->symbol_part);
	if (browser->outline.percent_limit > 0)
		strbuf__addf(status, "Limit: %g%%  ", browser->outline.percent_limit);
	if (browser->hists->options->relative)
		strbuf__add_str(status, "Relative  ");
}

static void add_status(const struct browser *browser, struct strbuf *status)
{
	const struct outline *outline = &browser->outline;
	size_t nr_events = 0;

	if (browser->ended || browser->frozen)
		strbuf__add_str(status, browser->ended ? "Ended  " : "Frozen  ");
	add_narrowing(browser, status);
	strbuf__addf(status, "Row %zu/%zu  ", outline->selected.row + !!outline->rows.len,
		     outline->rows.len);
	if (browser->hists->with_graphs)
		strbuf__add_str(status, hists__is_caller_first(browser->hists) ? "Callers first  " :
										 "Callees first  ");
	for (size_t i = 0; i < browser->hists->tables.len; i++)
		nr_events += browser__offers_table(browser, i);
	if (nr_events > 1)
		strbuf__addf(status, "Tab: %zu events  ", nr_events);
	strbuf__add_str(status, "?: keys  q: quit");
}

static const char *unseen_messages(const struct browser *browser)
{
	return tty__held_text() + browser->messages_seen;
}

static int first_list_row(const struct browser *browser)
{
	return count_heap_lines(browser) + 1 + (browser->source->status != NULL) +
	       !browser->hides_headings;
}

int browser__page_height(const struct browser *browser)
{
	int height = terminal__rows() - first_list_row(browser) - 1 - !!*unseen_messages(browser);

	return MAX(height, 1);
}

static void draw_messages(const struct browser *browser)
{
	const char *messages = unseen_messages(browser);
	const char *first = str_after(messages, "perf: warning: ") ?: messages;
	size_t count = 0;

	if (!*messages)
		return;
	for (const char *at = messages; *at; at++)
		count += *at == '\n';
	terminal__start_line(terminal__rows() - 2, STYLE_WARNING, 0);
	terminal__writef(STYLE_WARNING, "w: %zu warning%s  %.*s", count, count == 1 ? "" : "s",
			 (int)strcspn(first, "\n"), first);
}

static void draw_list(struct browser *browser)
{
	struct outline *outline = &browser->outline;
	int height = browser__page_height(browser), row = first_list_row(browser);
	struct outline_place place;

	if (!browser->hides_headings) {
		terminal__start_line(row - 1, STYLE_PLAIN, browser->scrolled);
		outline_text__write_headings(&browser->text);
	}
	if (!outline->rows.len) {
		terminal__line(row, STYLE_PLAIN,
			       browser->outer_zooms.len ? "  No samples match; Esc goes back." :
							  "  No samples to show.");
		return;
	}
	outline__settle(outline, height);
	place = outline->top;
	do {
		struct outline_line line = outline__line(outline, place);
		bool is_selected = !outline_place__compare(place, outline->selected);

		terminal__start_line(row++, is_selected ? STYLE_SELECTED : STYLE_PLAIN,
				     browser->scrolled);
		outline_text__write_line(&browser->text, &line);
	} while (--height && outline__advance(outline, &place, 1));
}

void browser__draw(struct browser *browser)
{
	int top = count_heap_lines(browser);
	STRBUF(line);

	terminal__clear();
	for (int row = 0; row < top; row++)
		terminal__line(row, STYLE_HEADING, browser->heap_lines.items[row]);
	add_title(browser, &line);
	terminal__line(top, STYLE_BAR, line.data);
	if (browser->source->status) {
		strbuf__clear(&line);
		browser->source->status(browser->source->owner, &line);
		terminal__line(top + 1, STYLE_BAR, text_skip_space(line.data));
	}
	draw_list(browser);
	draw_messages(browser);
	strbuf__clear(&line);
	add_status(browser, &line);
	terminal__line(terminal__rows() - 1, STYLE_BAR,
		       browser->note.len ? browser->note.data : line.data);
}
