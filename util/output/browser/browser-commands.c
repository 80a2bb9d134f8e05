/* What each key of the browser does. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>

#include "analysis/hist/settings.h"
#include "base/output.h"
#include "base/text.h"
#include "output/browser/annotation-view.h"
#include "output/browser/browser-state.h"
#include "output/browser/tty.h"

#define SCROLL_COLUMNS 8
#define MOST_SAVED_FILES 1000

#define note(browser, ...) strbuf__addf(&(browser)->note, __VA_ARGS__)

static struct outline_line selected_line(struct browser *browser)
{
	return outline__line(&browser->outline, browser->outline.selected);
}

static void move(struct browser *browser, int key)
{
	struct outline *outline = &browser->outline;
	int page = browser__page_height(browser);

	if (key == KEY_LEFT || key == KEY_RIGHT) {
		browser->scrolled += key == KEY_RIGHT ? SCROLL_COLUMNS : -SCROLL_COLUMNS;
		browser->scrolled = MAX(browser->scrolled, 0);
	} else if (key == KEY_UP || key == KEY_DOWN) {
		outline__advance(outline, &outline->selected, key == KEY_UP ? -1 : 1);
	} else if (key == KEY_HOME) {
		outline->selected = (struct outline_place){ 0 };
		browser->scrolled = 0;
	} else if (key == KEY_END) {
		outline__select_last(outline);
	} else {
		outline__advance(outline, &outline->selected, key == KEY_PAGE_UP ? -page : page);
		outline__advance(outline, &outline->top, key == KEY_PAGE_UP ? -page : page);
	}
}

static bool has_graphs(struct browser *browser)
{
	if (!browser->hists->with_graphs)
		note(browser, "There are no call graphs; they need -g when recording.");
	return browser->hists->with_graphs;
}

static void fold(struct browser *browser, int key)
{
	bool is_closed = selected_line(browser).fold == FOLD_CLOSED;

	if (!has_graphs(browser))
		return;
	if (key == 'E' || key == 'C')
		outline__fold_all(&browser->outline, key == 'E');
	else if (key == '+' || key == 'e')
		outline__fold(&browser->outline, is_closed, key == 'e');
	else
		outline__fold(&browser->outline, false, key == 'c');
}

static void flip_graphs(struct browser *browser, int key)
{
	struct browser_query query = browser->query;

	query.order =
		hists__is_caller_first(browser->hists) ? GRAPH_CALLEE_FIRST : GRAPH_CALLER_FIRST;
	if (has_graphs(browser))
		browser__ask(browser, query);
}

static void zoom_to(struct browser *browser, struct hist_zoom zoom)
{
	struct browser_query query = browser->query;
	struct hist_zoom outer = query.zoom;

	query.zoom = zoom;
	if (!browser__ask(browser, query))
		return;
	vec_push(&browser->outer_zooms, outer);
	if (!zoom.by_thread && !zoom.comm && !zoom.dso && !zoom.kernel_only && !zoom.symbol_part)
		browser->outer_zooms.len = 0;
}

static void go_back(struct browser *browser, int key)
{
	static const char *const answers[] = { "Quit", "Stay" };
	struct browser_query query = browser->query;

	if (!browser->outer_zooms.len && browser->source->time_range) {
		if (browser->source->key(browser->source->owner, key))
			browser__ask(browser, query);
		return;
	}
	if (!browser->outer_zooms.len) {
		browser->done = terminal__choose("Leave?", answers, ARRAY_SIZE(answers), 0) == 0;
		return;
	}
	query.zoom = vec_last(&browser->outer_zooms);
	if (browser__ask(browser, query))
		browser->outer_zooms.len--;
}

/* The selected row's text for the sort key, or NULL if rows are not sorted by it. */
static const char *selected_cell(struct browser *browser, const char *key)
{
	const struct hists *hists = browser->hists;

	for (u32 i = 0; i < hists->layout.keys.len && browser->outline.rows.len; i++) {
		if (hists->layout.keys.items[i] == sort_key__find(key))
			return hist_row__cell(hists, selected_line(browser).row, i)->text;
	}
	return NULL;
}

static void zoom_thread(struct browser *browser, int key)
{
	struct hist_zoom zoom = browser->query.zoom;

	if (zoom.by_thread || (zoom.comm && !selected_cell(browser, "pid"))) {
		zoom.by_thread = false;
		zoom.comm = NULL;
	} else if (selected_cell(browser, "pid")) {
		zoom.by_thread = true;
		zoom.tid = selected_line(browser).row->tid;
	} else if (selected_cell(browser, "comm")) {
		zoom.comm = arena__strdup(&browser->texts, selected_cell(browser, "comm"));
	} else {
		note(browser, "A row can be of many threads; first sort by comm or pid, with o.");
		return;
	}
	zoom_to(browser, zoom);
}

static bool selects_one_dso(struct browser *browser)
{
	return selected_cell(browser, "dso") || selected_cell(browser, "symbol") ||
	       selected_cell(browser, "dso_to") || selected_cell(browser, "symbol_to") ||
	       (browser->outline.rows.len && selected_line(browser).branch);
}

static void zoom_dso(struct browser *browser, int key)
{
	struct hist_zoom zoom = browser->query.zoom;

	if (key == 'k') {
		zoom.kernel_only = !zoom.kernel_only;
		zoom.dso = NULL;
	} else if (zoom.dso) {
		zoom.dso = NULL;
	} else if (selects_one_dso(browser)) {
		struct outline_line line = selected_line(browser);
		const struct frame *frame =
			hists__frame(browser->hists, outline_line__frame(browser->hists, &line));

		zoom.dso = arena__strdup(&browser->texts, frame__dso_name(frame, true));
	} else {
		note(browser, "A row can be of many DSOs; first sort by dso or symbol, with o.");
		return;
	}
	zoom_to(browser, zoom);
}

/* Returns false if cancelled. An empty answer is NULL. */
static bool ask_text(struct browser *browser, const char *label, const char **answer)
{
	STRBUF(text);
	const char *trimmed;

	if (!terminal__prompt(label, &text))
		return false;
	trimmed = text.len ? text_trim(text.data) : "";
	*answer = *trimmed ? arena__strdup(&browser->texts, trimmed) : NULL;
	return true;
}

static void search(struct browser *browser, int key)
{
	struct hist_zoom zoom = browser->query.zoom;

	if (ask_text(browser, "Symbols that contain: ", &zoom.symbol_part))
		zoom_to(browser, zoom);
}

static void change_sort(struct browser *browser, int key)
{
	struct browser_query query = browser->query;

	if (ask_text(browser, "Sort by (comm, pid, dso, sym, srcline, cpu...): ", &query.sort))
		browser__ask(browser, query);
}

static void change_limit(struct browser *browser, int key)
{
	struct outline_bookmark bookmark = outline__bookmark(&browser->outline);
	const char *answer;

	if (!ask_text(browser, "Hide what is below this percentage: ", &answer))
		return;
	terminal__explain(REFUSAL_TITLE,
			  option_percent(&browser->outline.percent_limit, answer ? answer : "0"));
	browser__list_rows(browser);
	outline__return_to(&browser->outline, bookmark);
}

static void change_percentage(struct browser *browser, int key)
{
	struct browser_query query = browser->query;

	query.other_percentage = !query.other_percentage;
	browser__ask(browser, query);
}

static void order_by_event(struct browser *browser, int key)
{
	struct browser_query query = browser->query;

	query.sort_event_plus_one = (u32)(key - '0') + 1;
	if (query.sort_event_plus_one > browser->outline.table->nr_events)
		note(browser, "This table has no event number %c; the first is 0.", key);
	else
		browser__ask(browser, query);
}

static void switch_event(struct browser *browser, int key)
{
	size_t count = browser->hists->tables.len;

	for (size_t i = 1; i < count; i++) {
		size_t table = (browser->table + (key == KEY_TAB ? i : count - i)) % count;

		if (browser__offers_table(browser, table)) {
			browser->table = table;
			browser__list_rows(browser);
			return;
		}
	}
	note(browser, "No other event has samples.");
}

static void annotate(struct browser *browser, int key)
{
	struct outline_line line = selected_line(browser);
	frame_id frame = outline_line__frame(browser->hists, &line);

	terminal__explain(REFUSAL_TITLE,
			  annotation_view__show(browser->hists, browser->outline.table, frame));
}

static void show_in_full(struct browser *browser, int key)
{
	struct outline_line line = selected_line(browser);
	STRBUF(text);

	outline_text__describe(&browser->text, &line, &text);
	terminal__show_text("In full", strbuf__str(&text));
}

static void toggle(struct browser *browser, int key)
{
	browser->text.full_names ^= key == 'N';
	browser->text.dsos_in_graphs ^= key == 'V';
	browser->hides_headings ^= key == 'H';
	outline_text__fit(&browser->text, terminal__columns());
}

static void show_messages(struct browser *browser, int key)
{
	autofree char *messages = xstrdup(tty__held_text());

	browser->messages_seen = strlen(messages);
	terminal__show_text("Warnings", *messages ? messages : "There are none.");
}

static struct error *write_outline(struct outline *outline, int fd)
{
	struct output out = { .fd = fd };
	struct outline_text text = { .outline = outline, .full_names = true, .out = &out.text };
	struct outline_place place = { 0 };

	outline_text__fit(&text, INT_MAX);
	outline_text__write_headings(&text);
	do {
		struct outline_line line = outline__line(outline, place);

		strbuf__add_char(&out.text, '\n');
		outline_text__write_line(&text, &line);
	} while (output__relieve(&out) && outline__advance(outline, &place, 1));
	strbuf__add_char(&out.text, '\n');
	vec_free(&text.columns);
	return output__finish(&out);
}

static void save(struct browser *browser, int key)
{
	autoclose int fd = -1;
	struct error *error;
	char path[32];
	int number = 0;

	do {
		snprintf(path, sizeof(path), "perf.hist.%d", number);
		fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	} while (fd < 0 && errno == EEXIST && ++number < MOST_SAVED_FILES);
	error = fd < 0 ? error__system(errno, "cannot create it") :
			 write_outline(&browser->outline, fd);
	if (!error)
		note(browser, "Wrote %s.", path);
	else if (fd >= 0)
		unlink(path);
	terminal__explain(REFUSAL_TITLE, error__context(error, "%s", path));
}

static void show_menu(struct browser *browser, int key)
{
	const struct hist_zoom *zoom = &browser->query.zoom;
	bool is_in_thread = zoom->by_thread || (zoom->comm && !selected_cell(browser, "pid"));
	/* Each starts with its key. */
	const char *const items[] = {
		"a  Annotate the function",
		"+  Open or close the call graph",
		is_in_thread ? "t  Zoom out of the thread" : "t  Zoom into the thread",
		zoom->dso ? "d  Zoom out of the DSO" : "d  Zoom into the DSO",
		"n  Show the names in full",
		"o  Change the sort",
		"G  Flip callers and callees",
		"q  Quit",
	};
	int chosen = terminal__choose("Menu", items, ARRAY_SIZE(items), 0);

	browser__draw(browser);
	if (chosen >= 0)
		browser__take_key(browser, items[chosen][0]);
}

static void quit(struct browser *browser, int key)
{
	browser->done = true;
}

static void show_help(struct browser *browser, int key);

static const struct {
	int keys[11]; /* ends with 0 */
	void (*run)(struct browser *browser, int key);
	bool needs_row;
	const char *label, *help;
} commands[] = {
	{ { KEY_UP, KEY_DOWN, KEY_LEFT, KEY_RIGHT, KEY_PAGE_UP, KEY_PAGE_DOWN, ' ', KEY_HOME,
	    KEY_END },
	  move,
	  true,
	  "Arrows",
	  "move; also PgUp, PgDn, Space, Home and End" },
	{ { KEY_ENTER, 'm' }, show_menu, true, "Enter m", "menu" },
	{ { '+', '-' }, fold, true, "+ -", "open or close one level of the call graph" },
	{ { 'e', 'c', 'E', 'C' }, fold, true, "e c, E C", "open or close all levels; of all rows" },
	{ { 'G' }, flip_graphs, false, "G", "flip callers and callees" },
	{ { 'a' }, annotate, true, "a", "annotate the function" },
	{ { '/' }, search, false, "/", "show only symbols that contain a text" },
	{ { 't' }, zoom_thread, false, "t", "zoom into or out of the thread" },
	{ { 'd', 'k' }, zoom_dso, false, "d k", "zoom into or out of the DSO, or the kernel" },
	{ { KEY_ESCAPE }, go_back, false, "Esc", "undo the last zoom or search" },
	{ { 'F' }, change_percentage, false, "F", "percentages of the zoom, or of all samples" },
	{ { 'L' }, change_limit, false, "L", "hide what is below a percentage" },
	{ { 'o' }, change_sort, false, "o", "change the sort keys" },
	{ { KEY_TAB, KEY_BACK_TAB },
	  switch_event,
	  false,
	  "Tab",
	  "next event; with Shift, previous" },
	{ { '0', '1', '2', '3', '4', '5', '6', '7', '8', '9' },
	  order_by_event,
	  false,
	  "0-9",
	  "order a group by its event n" },
	{ { 'n' }, show_in_full, true, "n", "show this line's names in full" },
	{ { 'N', 'V', 'H' }, toggle, false, "N V H", "full names; DSOs in call graphs; headings" },
	{ { 'P' }, save, true, "P", "write the lines to perf.hist.N" },
	{ { 'w' }, show_messages, false, "w", "show the warnings" },
	{ { '?', 'h', KEY_F1 }, show_help, false, "? h F1", "this help" },
	{ { 'q', KEY_QUIT }, quit, false, "q Ctrl-C", "quit" },
};

static void show_help(struct browser *browser, int key)
{
	const struct browser_source *source = browser->source;
	STRBUF(text);

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		strbuf__addf(&text, "%-10s%s\n", commands[i].label, commands[i].help);
	if (source->refresh_ms)
		strbuf__addf(&text, "%-10s%s\n", "f", "freeze the view, or let it go on");
	strbuf__add_str(&text, source->key_help ? source->key_help : "");
	terminal__show_text("Keys", text.data);
}

void browser__take_key(struct browser *browser, int key)
{
	struct browser_source *source = browser->source;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		for (const int *bound = commands[i].keys; *bound; bound++) {
			if (*bound != key)
				continue;
			if (browser->outline.rows.len || !commands[i].needs_row)
				commands[i].run(browser, key);
			return;
		}
	}
	if (key == 'f' && source->refresh_ms)
		browser->frozen = !browser->frozen;
	else if (key == 'r')
		note(browser, "Upstream's key r, for scripts, is not supported; see perf script.");
	else if (key == 'S')
		note(browser, "Upstream's key S, to zoom into a socket, is not supported; use -C.");
	else if (key != KEY_RESIZE && source->key && source->key(source->owner, key))
		browser__ask(browser, browser->query);
}
