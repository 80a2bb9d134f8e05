#include "output/text/graph-text.h"

#include "base/text.h"
#include "output/text/branch-notes-text.h"
#include "output/text/table.h"

#define MARGIN "            "
#define OPEN_LEVEL "|          "
#define CLOSED_LEVEL "           "

void graph_printer__init(struct graph_printer *printer, struct output *out, struct hists *hists,
			 const struct hist_table *table)
{
	const struct graph_options *options = &hists->options->graph;
	const struct column_request *columns = &hists->options->columns;
	/* Each folded stack is then printed once, and flame graphs want it whole. */
	struct call_tree_limits limits = { .limits_depth = hists->with_children ||
							   options->style != GRAPH_FOLDED };

	*printer = (struct graph_printer){
		.out = out,
		.hists = hists,
		.options = options,
		.table_period = table->totals[0].period,
		.skip_first_node = !options->with_branches && !columns->fields && columns->sort &&
				   str_starts_with(columns->sort, "sym"),
	};
	if (options->style == GRAPH_FRACTAL)
		limits.least_share = options->threshold / 100;
	else
		limits.least_period =
			(u64)((double)printer->table_period * (options->threshold / 100));
	call_trees__init(&printer->trees, hists, table, limits);
}

void graph_printer__expect_rows(struct graph_printer *printer, const struct hist_table *table,
				double percent_limit)
{
	for (size_t i = 0; printer->hists->with_graphs && i < table->rows.len; i++) {
		if (hist_row__reaches(printer->hists, table, table->rows.items[i], percent_limit))
			call_trees__expect(&printer->trees, table->rows.items[i]);
	}
}

void graph_printer__free(struct graph_printer *printer)
{
	call_trees__free(&printer->trees);
	strbuf__free(&printer->indent);
}

static void print_value(const struct graph_printer *printer, u64 period, u64 samples, u64 whole)
{
	if (printer->options->value == GRAPH_PERCENT)
		table__print_percent(printer->out, percent_of(period, whole), 0);
	else
		strbuf__add_decimal(&printer->out->text,
				    printer->options->value == GRAPH_PERIOD ? period : samples, 0,
				    ' ');
}

static void print_label(const struct graph_printer *printer, const struct call_branch *branch,
			u32 step, char after)
{
	const struct graph_node *node = call_branch__node(printer->hists, branch, step);

	strbuf__add(&printer->out->text, node->label, node->length);
	if (printer->tree->notes.len && printer->options->style != GRAPH_FOLDED)
		branch_note__print(&printer->out->text,
				   &printer->tree->notes.items[branch->first_note + step]);
	strbuf__add_char(&printer->out->text, after);
}

static void print_indented(const struct graph_printer *printer, const char *text)
{
	strbuf__add(&printer->out->text, printer->indent.data, printer->indent.len);
	strbuf__add_str(&printer->out->text, text);
}

static void print_fork(const struct graph_printer *printer, u64 period, u64 samples, u64 whole,
		       bool is_last)
{
	print_indented(printer, OPEN_LEVEL "\n");
	print_indented(printer, is_last ? " --" : "|--");
	print_value(printer, period, samples, whole);
	strbuf__add_str(&printer->out->text, "--");
}

/* Percentages are of @whole: the table's period, or if fractal all that the parent calls. */
static void print_children(struct graph_printer *printer, const struct call_branch *parent,
			   u64 whole)
{
	bool is_fractal = printer->options->style == GRAPH_FRACTAL;
	u32 limit = printer->options->print_limit;
	u64 samples_left = parent->total_samples - parent->self_samples;
	size_t outer_indent = printer->indent.len;
	u64 left = whole;

	for (u32 i = 0;
	     i < parent->nr_children && (!limit || i < limit) && output__relieve(printer->out);
	     i++) {
		const struct call_branch *child = call_tree__child(printer->tree, parent, i);
		bool is_last;

		left -= child->total;
		samples_left -= child->total_samples;
		is_last = i + 1 == parent->nr_children && !(is_fractal && left);
		print_fork(printer, child->total, child->total_samples, whole, is_last);
		print_label(printer, child, 0, '\n');
		strbuf__add_str(&printer->indent, is_last ? CLOSED_LEVEL : OPEN_LEVEL);
		for (u32 step = 1; step < child->nr_steps; step++) {
			print_indented(printer, "");
			print_label(printer, child, step, '\n');
		}
		print_children(printer, child, is_fractal ? child->total - child->self : whole);
		strbuf__set_len(&printer->indent, outer_indent);
	}
	if (is_fractal && left && left != whole) {
		print_indented(printer, " --");
		print_value(printer, left, samples_left, whole);
		strbuf__add_str(&printer->out->text, "--[...]\n");
	}
}

/* The calls that all of the row's stacks share need no percentage. */
static bool print_trunk(struct graph_printer *printer, const struct call_branch *trunk)
{
	u32 first = printer->skip_first_node;
	u32 limit = printer->options->print_limit;

	for (u32 step = first; step < trunk->nr_steps && (!limit || step - first < limit); step++) {
		if (step == first) {
			print_indented(printer, "|\n");
			print_indented(printer, "---");
			strbuf__add_str(&printer->indent, "   ");
		} else {
			print_indented(printer, "");
		}
		print_label(printer, trunk, step, '\n');
	}
	return trunk->nr_steps > first;
}

static void print_tree(struct graph_printer *printer, u64 row_weight)
{
	const struct call_branch *top = printer->tree->branches.items;
	bool printed = false;

	strbuf__clear(&printer->indent);
	strbuf__add_str(&printer->indent, MARGIN);
	if (top->nr_children == 1 && call_tree__child(printer->tree, top, 0)->total == row_weight) {
		top = call_tree__child(printer->tree, top, 0);
		printed = print_trunk(printer, top);
	}
	print_children(printer, top,
		       printer->options->style == GRAPH_FRACTAL ? row_weight :
								  printer->table_period);
	if (printed || top->nr_children)
		strbuf__add_char(&printer->out->text, '\n');
}

/* The branch at which a stack ends, and the way there. */
struct whole_stack {
	const struct call_branch *branch;
	const struct whole_stack *parent;
	u32 rank; /* among equal ones */
};

typedef VEC(const struct whole_stack *) whole_stack_list;

static int compare_by_place(const void *left, const void *right, void *hists)
{
	const struct call_branch *const *a = left, *const *b = right;

	return graph_node__compare(call_branch__node(hists, *a, 0),
				   call_branch__node(hists, *b, 0));
}

static void find_ends(const struct graph_printer *printer, const struct whole_stack *parent,
		      struct arena *storage, whole_stack_list *ends)
{
	u32 count = parent->branch->nr_children;
	const struct call_branch **children =
		arena__alloc(storage, count * sizeof(struct call_branch *));

	for (u32 i = 0; i < count; i++)
		children[i] = call_tree__child(printer->tree, parent->branch, i);
	qsort_r(children, count, sizeof(struct call_branch *), compare_by_place, printer->hists);
	for (u32 i = 0; i < count; i++) {
		struct whole_stack *end = arena__alloc(storage, sizeof(*end));

		*end = (struct whole_stack){ children[i], parent, 0 };
		find_ends(printer, end, storage, ends);
		end->rank = (u32)ends->len;
		if (end->branch->self && end->branch->self >= printer->trees.limits.least_period)
			vec_push(ends, end);
	}
}

static int compare_ends(const void *left, const void *right)
{
	const struct whole_stack *a = *(const struct whole_stack *const *)left,
				 *b = *(const struct whole_stack *const *)right;

	return a->branch->self != b->branch->self ? COMPARE(b->branch->self, a->branch->self) :
						    COMPARE(a->rank, b->rank);
}

static void print_stack(const struct graph_printer *printer, const struct whole_stack *end,
			const char *before, char after)
{
	if (end->parent)
		print_stack(printer, end->parent, before, after);
	for (u32 step = 0; step < end->branch->nr_steps; step++) {
		strbuf__add_str(&printer->out->text, before);
		print_label(printer, end->branch, step, after);
	}
}

static void print_stacks(struct graph_printer *printer)
{
	struct strbuf *text = &printer->out->text;
	struct whole_stack root = { .branch = printer->tree->branches.items };
	u32 limit = printer->options->print_limit;
	autovec whole_stack_list ends = { 0 };
	struct arena storage = { 0 };

	find_ends(printer, &root, &storage, &ends);
	vec_sort(&ends, compare_ends);
	for (size_t i = 0; i < ends.len && (!limit || i < limit) && output__relieve(printer->out);
	     i++) {
		const struct call_branch *branch = ends.items[i]->branch;

		if (printer->options->style == GRAPH_FOLDED) {
			print_value(printer, branch->self, branch->self_samples,
				    printer->table_period);
			strbuf__add_char(text, ' ');
			print_stack(printer, ends.items[i], "", ';');
			strbuf__set_len(text, text->len - 1);
		} else {
			strbuf__add_str(text, CLOSED_LEVEL);
			print_value(printer, branch->total, branch->total_samples,
				    printer->table_period);
			strbuf__add_char(text, '\n');
			print_stack(printer, ends.items[i], MARGIN "    ", '\n');
		}
		strbuf__add_char(text, '\n');
	}
	arena__free(&storage);
}

void graph_printer__print(struct graph_printer *printer, const struct hist_row *row)
{
	printer->tree = call_trees__take(&printer->trees, row);
	if (!printer->tree)
		return;
	if (printer->options->style == GRAPH_FLAT || printer->options->style == GRAPH_FOLDED)
		print_stacks(printer);
	else
		print_tree(printer, hist_row__weight(printer->hists, row));
}
