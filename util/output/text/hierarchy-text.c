#include "output/text/hierarchy-text.h"

#include "analysis/hist/hierarchy.h"
#include "base/text.h"
#include "output/text/table.h"

#define LEVEL_INDENT 3UL

/* The room that the deepest level's metrics are moved right by. */
static size_t total_indent(const struct table_printer *printer)
{
	return printer->style->separator ? 0 :
					   (printer->hists->layout.nr_levels - 1) * LEVEL_INDENT;
}

/* Appends the keys' headings, and returns the width of the widest level. */
static size_t add_key_headings(const struct table_printer *printer, struct strbuf *text)
{
	const column_list *columns = &printer->hists->layout.shown;
	size_t start = text->len, widest = 0;

	for (u32 level = 0; level < printer->hists->layout.nr_levels; level++) {
		const char *before = level ? " / " : "";
		size_t width = level * LEVEL_INDENT;

		for (size_t i = 0; i < columns->len; i++) {
			const struct column *column = &columns->items[i];
			autofree char *heading = NULL;

			if (!column->key || column->level != level)
				continue;
			heading = xstrdup(column->key->heading);
			strbuf__addf(text, "%s%s", before, text_trim(heading));
			width += printer->widths.items[i] + (*before == '+');
			before = "+";
		}
		widest = MAX(widest, width);
	}
	return MAX(widest, text->len - start);
}

static void print_headings(const struct table_printer *printer)
{
	const char *separator = printer->style->separator, *gap = separator ? separator : "  ";
	const column_list *columns = &printer->hists->layout.shown;
	struct strbuf *text = &printer->out->text;
	const char *before = "";
	size_t keys_width;
	STRBUF(dots);

	strbuf__addf(text, "# %*s", (int)total_indent(printer), "");
	strbuf__fill(&dots, '.', total_indent(printer));
	for (size_t i = 0; i < columns->len; i++) {
		if (!columns->items[i].metric)
			continue;
		strbuf__addf(text, "%*s%s", (int)printer->widths.items[i],
			     report_text__heading(printer->hists, &columns->items[i]), gap);
		strbuf__add_str(&dots, before);
		strbuf__fill(&dots, '.', printer->widths.items[i]);
		before = separator ? separator : "..";
	}
	keys_width = add_key_headings(printer, text);
	strbuf__addf(text, "\n# %s%s", strbuf__str(&dots), gap);
	strbuf__fill(text, '.', keys_width);
	strbuf__add_str(text, "\n#\n");
}

static void print_key(const struct table_printer *printer, size_t index, const struct hist_row *row)
{
	struct strbuf *text = &printer->out->text;
	size_t start, blanks;

	table__print_gap(printer->out, printer->style->separator, false);
	start = text->len;
	table_printer__print_value(printer, index, row, true);
	blanks = strspn(text->data + start, " ");
	memmove(text->data + start, text->data + start + blanks, text->len - start - blanks);
	strbuf__set_len(text, text->len - blanks);
}

static void print_line(const struct table_printer *printer, const struct hist_row *row, u32 level)
{
	const column_list *columns = &printer->hists->layout.shown;
	struct strbuf *text = &printer->out->text;
	bool is_first = true;

	strbuf__fill(text, ' ', level * LEVEL_INDENT);
	for (size_t i = 0; i < columns->len; i++) {
		if (!columns->items[i].metric)
			continue;
		table__print_gap(printer->out, printer->style->separator, is_first);
		table_printer__print_value(printer, i, row, false);
		is_first = false;
	}
	strbuf__fill(text, ' ', total_indent(printer));
	for (size_t i = 0; i < columns->len; i++) {
		if (columns->items[i].key && columns->items[i].level == level)
			print_key(printer, i, row);
	}
	strbuf__add_char(text, '\n');
}

static void print_no_entry(const struct table_printer *printer, u32 level)
{
	const column_list *columns = &printer->hists->layout.shown;
	size_t indent =
		printer->style->separator ? 0 : total_indent(printer) + level * LEVEL_INDENT;

	for (size_t i = 0; i < columns->len; i++)
		indent += columns->items[i].metric ? printer->widths.items[i] + 2 : 0;
	strbuf__addf(&printer->out->text, "%*s  no entry >= %.2f%%\n", (int)indent, "",
		     printer->style->percent_limit);
}

static void print_children(struct table_printer *printer, const struct hierarchy_node *parent,
			   u32 level)
{
	const struct report_style *style = printer->style;
	bool any_shown = false;

	for (u32 i = 0; i < parent->nr_children && output__relieve(printer->out); i++) {
		const struct hierarchy_node *node = &parent->children[i];

		if (!hist_row__reaches(printer->hists, printer->table, node->row,
				       style->percent_limit))
			continue;
		any_shown = true;
		print_line(printer, node->row, level);
		if (node->nr_children)
			print_children(printer, node, level + 1);
		else
			graph_printer__print(&printer->graphs, node->row);
	}
	if (level && !any_shown)
		print_no_entry(printer, level);
}

void table_printer__print_hierarchy(struct table_printer *printer)
{
	struct hierarchy_node root = hierarchy__build(printer->hists, printer->table);

	if (!printer->style->quiet)
		print_headings(printer);
	print_children(printer, &root, 0);
}
