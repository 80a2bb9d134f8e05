#include "output/browser/c2c-browser.h"

#include "output/browser/terminal.h"
#include "output/text/c2c-text.h"

#define ROWS_ABOVE 3 /* the title and the headings */
#define SIDEWAYS_STEP 18
#define CALL_INDENT 3

static const char help[] = "Up, Down, PgUp, PgDn  move\n"
			   "Left, Right           scroll sideways\n"
			   "d, Enter              open the offsets of a cache line\n"
			   "Enter, +, e           there, show or hide a row's call graph\n"
			   "E, C                  show or hide all call graphs\n"
			   "n                     the nodes: numbers, shares or CPUs\n"
			   "s                     whole symbols, or cut ones\n"
			   "i                     counts over the whole recording\n"
			   "q, Esc                go back, or quit\n";

/* A row of the second screen: a sharer, or a function in its call graph. */
struct detail_row {
	size_t sharer;
	const char *function; /* or NULL */
	u32 depth;
	bool starts_branch;
	u64 period, samples;
	u64 whole; /* what its percentage is of */
};

struct c2c_screen {
	struct c2c_columns columns;
	struct scroller scroller;
	int scrolled;
};

struct c2c_browser {
	const struct c2c *c2c;
	struct c2c_style style;
	struct c2c_screen lines, details;
	const struct shared_line *line; /* that is open, or NULL */
	VEC(bool) has_open_graph;	/* by sharer */
	VEC(struct detail_row) rows;
	struct call_tree tree;
	struct output row; /* a buffer that is never flushed */
	bool done;
};

static int list_height(void)
{
	return terminal__rows() - ROWS_ABOVE - 1;
}

static void list_calls(struct c2c_browser *browser, const struct call_branch *parent, size_t sharer,
		       u32 depth)
{
	const struct graph_options *options = &browser->c2c->options->graph;
	u64 whole = options->style == GRAPH_FRACTAL ? parent->total - parent->self :
						      browser->line->period;

	for (u32 i = 0; i < MIN(parent->nr_children, options->print_limit ?: UINT32_MAX); i++) {
		const struct call_branch *child = call_tree__child(&browser->tree, parent, i);

		for (u32 step = 0; step < child->nr_steps; step++)
			vec_push(&browser->rows,
				 { sharer,
				   call_branch__node(&browser->c2c->hists, child, step)->label,
				   depth, !step, child->total, child->total_samples, whole });
		list_calls(browser, child, sharer, depth + 1);
	}
}

/* The selection goes to the row of @selected. */
static void list_details(struct c2c_browser *browser, size_t selected)
{
	const struct c2c *c2c = browser->c2c;

	browser->rows.len = 0;
	for (size_t i = 0; i < browser->line->sharers.len; i++) {
		const struct sharer *sharer = &browser->line->sharers.items[i];

		if (i == selected)
			browser->details.scroller.selected = browser->rows.len;
		vec_push(&browser->rows, { .sharer = i });
		if (!sharer->stacks || !browser->has_open_graph.items[i])
			continue;
		call_tree__build(&browser->tree, &c2c->hists, sharer->stacks,
				 c2c__tree_limits(c2c, sharer));
		list_calls(browser, browser->tree.branches.items, i, 1);
	}
}

static void open_line(struct c2c_browser *browser)
{
	browser->line = &browser->c2c->lines.items[browser->lines.scroller.selected];
	browser->has_open_graph.len = 0;
	vec_extend_to(&browser->has_open_graph, browser->line->sharers.len, 0);
	list_details(browser, 0);
}

static void print_call(struct c2c_browser *browser, const struct detail_row *row)
{
	enum graph_value value = browser->c2c->options->graph.value;
	struct strbuf *text = &browser->row.text;
	size_t start;

	strbuf__fill(text, ' ', CALL_INDENT * (row->depth + 2UL));
	start = text->len;
	if (row->starts_branch && value == GRAPH_PERCENT)
		strbuf__addf(text, "%6.2f%%", percent_of(row->period, row->whole));
	else if (row->starts_branch)
		strbuf__addf(text, "%7llu", value == GRAPH_PERIOD ? row->period : row->samples);
	strbuf__pad(text, start, sizeof("100.00%") - 1);
	strbuf__addf(text, " %s", row->function);
}

static void print_row(struct c2c_browser *browser, size_t index)
{
	const struct detail_row *row;
	const struct sharer *sharer;

	if (!browser->line) {
		c2c_columns__print_row(&browser->lines.columns, &browser->c2c->lines.items[index],
				       NULL, &browser->row);
		return;
	}
	row = &browser->rows.items[index];
	sharer = &browser->line->sharers.items[row->sharer];
	if (row->function) {
		print_call(browser, row);
		return;
	}
	c2c_columns__print_row(&browser->details.columns, browser->line, sharer, &browser->row);
	if (sharer->stacks)
		browser->row.text.data[0] = browser->has_open_graph.items[row->sharer] ? '-' : '+';
}

static struct c2c_screen *current_screen(struct c2c_browser *browser)
{
	return browser->line ? &browser->details : &browser->lines;
}

static size_t count_rows(const struct c2c_browser *browser)
{
	return browser->line ? browser->rows.len : browser->c2c->lines.len;
}

/* Shows and empties the buffer. Returns the width of its text. */
static int draw_buffer(struct c2c_browser *browser, int row, enum terminal_style style)
{
	const char *text = strbuf__str(&browser->row.text);
	int width = terminal__text_width(text);

	terminal__start_line(row, style, current_screen(browser)->scrolled);
	terminal__write(style, text);
	strbuf__clear(&browser->row.text);
	return width;
}

static void draw_title(const struct c2c_browser *browser)
{
	const struct c2c *c2c = browser->c2c;
	const struct shared_line *line = browser->line;

	terminal__start_line(0, STYLE_BAR, 0);
	if (line)
		terminal__writef(STYLE_BAR, "Cacheline 0x%llx  (%s: %llu, stores: %llu)",
				 line->address, c2c->snoops->title,
				 line->counts.of[c2c->snoops->counted],
				 line->counts.of[ACCESS_STORES]);
	else
		terminal__writef(STYLE_BAR,
				 "Shared Data Cache Line Table  (%zu entries, sorted on %s)",
				 c2c->lines.len, c2c->snoops->title);
}

/* Returns the width of the widest row. */
static int draw(struct c2c_browser *browser)
{
	struct c2c_screen *screen = current_screen(browser);
	size_t count = count_rows(browser);
	int widest = 0;

	terminal__clear();
	draw_title(browser);
	for (enum heading_row row = HEADING_GROUPS; row < HEADING_DOTS; row++) {
		c2c_columns__print_heading(&screen->columns, row, &browser->row);
		widest = draw_buffer(browser, 1 + (int)row, STYLE_HEADING);
	}
	scroller__settle(&screen->scroller, count, list_height());
	for (int row = 0; row < list_height() && screen->scroller.top + (size_t)row < count;
	     row++) {
		size_t index = screen->scroller.top + (size_t)row;
		int width;

		print_row(browser, index);
		width = draw_buffer(browser, ROWS_ABOVE + row,
				    index == screen->scroller.selected ? STYLE_SELECTED :
									 STYLE_PLAIN);
		widest = MAX(widest, width);
	}
	if (!count)
		terminal__line(ROWS_ABOVE, STYLE_WARNING,
			       browser->line ? "This line has no contended load, and no store." :
					       "No contended load was sampled. i shows what was.");
	terminal__line(terminal__rows() - 1, STYLE_BAR,
		       browser->line ?
			       "Enter: call graph  n: nodes  Right: more  ?: help  q: back" :
			       "Enter: offsets  i: totals  Right: more  ?: help  q: quit");
	return widest;
}

static void fold_graphs(struct c2c_browser *browser, int key)
{
	size_t selected = browser->rows.items[browser->details.scroller.selected].sharer;

	if (key == 'E' || key == 'C')
		memset(browser->has_open_graph.items, key == 'E', browser->has_open_graph.len);
	else
		browser->has_open_graph.items[selected] ^= true;
	list_details(browser, selected);
}

static void restyle(struct c2c_browser *browser, int key)
{
	if (key == 'n')
		browser->style.node_detail = (browser->style.node_detail + 1) % NR_NODE_DETAILS;
	else
		browser->style.full_symbols ^= true;
	c2c_columns__of_sharers(&browser->details.columns, browser->c2c, browser->style);
}

static void show_totals(const struct c2c *c2c)
{
	STRBUF(text);

	c2c_text__print_totals(&text, c2c);
	terminal__show_text("Totals", text.data);
}

static void take_key(struct c2c_browser *browser, int key, int widest)
{
	struct c2c_screen *screen = current_screen(browser);
	bool has_rows = count_rows(browser);

	if (key == KEY_QUIT || ((key == 'q' || key == KEY_ESCAPE) && !browser->line))
		browser->done = true;
	else if (key == 'q' || key == KEY_ESCAPE || (key == 'd' && browser->line))
		browser->line = NULL;
	else if (key == KEY_LEFT)
		screen->scrolled -= MIN(screen->scrolled, SIDEWAYS_STEP);
	else if (key == KEY_RIGHT && screen->scrolled + terminal__columns() < widest)
		screen->scrolled += SIDEWAYS_STEP;
	else if (key == '?' || key == 'h' || key == KEY_F1)
		terminal__show_text("Keys", help);
	else if (key == 'i')
		show_totals(browser->c2c);
	else if (key == 'n' || key == 's')
		restyle(browser, key);
	else if (has_rows && !browser->line && (key == 'd' || key == KEY_ENTER))
		open_line(browser);
	else if (has_rows && browser->line &&
		 (key == KEY_ENTER || key == '+' || key == 'e' || key == 'E' || key == 'C'))
		fold_graphs(browser, key);
	else
		scroller__move(&screen->scroller, key, count_rows(browser), list_height());
}

struct error *c2c_browser__run(const struct c2c *c2c, struct c2c_style style)
{
	struct c2c_browser browser = { .c2c = c2c, .style = style };

	TRY(terminal__open());
	c2c_columns__of_lines(&browser.lines.columns, c2c);
	c2c_columns__of_sharers(&browser.details.columns, c2c, style);
	while (!browser.done) {
		int widest = draw(&browser);

		take_key(&browser, terminal__read_key(-1), widest);
	}
	c2c_columns__free(&browser.lines.columns);
	c2c_columns__free(&browser.details.columns);
	vec_free(&browser.has_open_graph);
	vec_free(&browser.rows);
	call_tree__free(&browser.tree);
	strbuf__free(&browser.row.text);
	return NULL;
}
