#include "analysis/regress/page.h"

#include "base/text.h"

/* Longer names do not widen their column. */
#define WIDEST_COLUMN 60

struct strbuf *page__begin_block(struct page *page)
{
	if (page->out->len)
		strbuf__add_char(page->out, '\n');
	return page->out;
}

/* A code span shows anything as it is, if its fence is longer than any run of backticks in it. */
static void add_code(struct strbuf *out, const char *text, bool in_table)
{
	size_t fence = 1;

	for (const char *tick = text; (tick = strchr(tick, '`')); tick++)
		fence = MAX(fence, strspn(tick, "`") + 1);
	strbuf__fill(out, '`', fence);
	strbuf__fill(out, ' ', fence > 1 || !*text);
	for (const char *at = text; *at; at++) {
		/* A table is cut into cells first, where a backslash would undo ours. */
		if (in_table && at[0] == '\\' && at[1] == '|')
			strbuf__add_str(out, "\\x5c");
		else if (in_table && *at == '|')
			strbuf__add_str(out, "\\|");
		else
			strbuf__add_char(out, *at);
	}
	strbuf__fill(out, ' ', fence > 1);
	strbuf__fill(out, '`', fence);
}

void page__add_name(struct page *page, const char *name)
{
	STRBUF(printable);

	text_add_printable(page->markdown ? &printable : page->out, name, strlen(name));
	if (page->markdown)
		add_code(page->out, strbuf__str(&printable), false);
}

void page__begin_table(struct page *page, const struct page_column *columns, size_t nr_columns)
{
	page->columns = columns;
	page->nr_columns = nr_columns;
	for (size_t i = 0; i < nr_columns; i++)
		vec_push(&page->cells, xstrdup(columns[i].heading));
}

void page__cell(struct page *page, const char *text)
{
	vec_push(&page->cells, text_printable(text));
}

static void write_markdown(struct page *page)
{
	for (size_t i = 0; i < page->cells.len; i++) {
		size_t column = i % page->nr_columns;

		strbuf__add_str(page->out, column ? " " : "| ");
		if (i >= page->nr_columns && page->columns[column].is_name && *page->cells.items[i])
			add_code(page->out, page->cells.items[i], true);
		else
			strbuf__add_str(page->out, page->cells.items[i]);
		strbuf__add_str(page->out, column + 1 < page->nr_columns ? " |" : " |\n");
		if (i + 1 != page->nr_columns)
			continue;
		for (size_t j = 0; j < page->nr_columns; j++)
			strbuf__add_str(page->out, page->columns[j].is_name ? "|:--" : "|--:");
		strbuf__add_str(page->out, "|\n");
	}
}

static void write_text(struct page *page)
{
	autofree size_t *widths = xcalloc(page->nr_columns, sizeof(size_t));

	for (size_t i = 0; i < page->cells.len; i++) {
		size_t *width = &widths[i % page->nr_columns];

		*width = MAX(*width, MIN(strlen(page->cells.items[i]), WIDEST_COLUMN));
	}
	for (size_t i = 0; i < page->cells.len; i++) {
		size_t column = i % page->nr_columns;
		bool is_last = column + 1 == page->nr_columns;
		int width = (int)widths[column];

		if (page->columns[column].is_name)
			width = is_last ? 0 : -width;
		strbuf__addf(page->out, "  %*s", width, page->cells.items[i]);
		while (is_last && page->out->data[page->out->len - 1] == ' ')
			strbuf__set_len(page->out, page->out->len - 1);
		strbuf__fill(page->out, '\n', is_last);
	}
}

void page__end_table(struct page *page, const char *title)
{
	if (page->cells.len > page->nr_columns) {
		strbuf__addf(page__begin_block(page), page->markdown ? "**%s**\n\n" : "%s:\n",
			     title);
		(page->markdown ? write_markdown : write_text)(page);
	}
	str_vec__free(&page->cells);
}
