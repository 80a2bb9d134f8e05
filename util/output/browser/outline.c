#include "output/browser/outline.h"

#include "analysis/hist/rows.h"
#include "base/hash.h"

/* A choice is this bit below a serial number, so that a later one is the greater. */
#define CHOSE_OPEN 1U
#define CHOICE_STEP 2U

/* Scopes of the map of choices. A deep one outlasts a later one for the line alone. */
enum {
	FOR_LINE,
	FOR_ALL_BELOW
};

struct opened_row {
	struct call_tree tree;
	VEC(struct outline_line) lines; /* below the row's own */
	u32 latest_choice;		/* when the lines were listed */
};

static u64 extend_name(u64 name, const char *text, size_t length, u64 number)
{
	const u64 parts[] = { name, hash_bytes(text, length), number };

	return hash_bytes(parts, sizeof(parts));
}

static u64 name_row(const struct outline *outline, const struct hist_row *row)
{
	u64 name = 0;

	for (u32 i = 0; i < outline->hists->layout.keys.len; i++) {
		const struct cell *cell = hist_row__cell(outline->hists, row, i);

		name = extend_name(name, cell->text, cell->length, cell->number);
	}
	return name;
}

/* The line's own choice, unless one for all that is above it came later; or 0. */
static u32 find_choice(const struct outline *outline, u64 name, u32 scope, u32 inherited)
{
	u32 own = hashmap__get(&outline->choices, name, scope);

	return own == NO_ID ? inherited : MAX(own, inherited);
}

static struct outline_line row_line(const struct outline *outline, size_t index)
{
	const struct hist_row *row = outline->rows.items[index].row;
	struct outline_line line = { .row = row, .name = name_row(outline, row) };

	if (outline->hists->with_graphs && row->longest_chain)
		line.fold = find_choice(outline, line.name, FOR_LINE, outline->choice_for_all) &
					    CHOSE_OPEN ?
				    FOLD_OPEN :
				    FOLD_CLOSED;
	return line;
}

static void list_branches(const struct outline *outline, struct opened_row *opened,
			  const struct outline_line *above, u32 inherited)
{
	const struct graph_options *options = &outline->hists->options->graph;
	const struct call_branch *parent =
		above->branch ? above->branch : opened->tree.branches.items;
	u32 count = options->print_limit ? MIN(options->print_limit, parent->nr_children) :
					   parent->nr_children;

	inherited = find_choice(outline, above->name, FOR_ALL_BELOW, inherited);
	for (u32 i = 0; i < count; i++) {
		const struct call_branch *branch = call_tree__child(&opened->tree, parent, i);
		const struct graph_node *node = call_branch__node(outline->hists, branch, 0);
		struct outline_line line = {
			.row = above->row,
			.branch = branch,
			.depth = above->depth + 1,
			.whole = options->style == GRAPH_FRACTAL ? parent->total - parent->self :
								   outline->table->totals[0].period,
			.name = extend_name(above->name, node->label, node->length, node->address),
		};
		u32 choice = find_choice(outline, line.name, FOR_LINE, inherited);
		/* A lone branch is not worth a key press. */
		bool is_open = choice & CHOSE_OPEN ||
			       (choice == inherited && count == 1 && !above->branch);

		if (branch->nr_steps > 1 || branch->nr_children)
			line.fold = is_open ? FOLD_OPEN : FOLD_CLOSED;
		vec_push(&opened->lines, line);
		if (line.fold != FOLD_OPEN)
			continue;
		line.fold = FOLD_NONE;
		while (++line.step < branch->nr_steps)
			vec_push(&opened->lines, line);
		list_branches(outline, opened, &line, inherited);
	}
}

/* The default threshold is of the row rather than of the table, so that light rows open too. */
static struct call_tree_limits find_limits(const struct outline *outline,
					   const struct hist_row *row)
{
	const struct graph_options *options = &outline->hists->options->graph;
	double total = (double)outline->table->totals[0].period;
	double whole = options->threshold == GRAPH_DEFAULT_THRESHOLD ?
			       (double)hist_row__weight(outline->hists, row) :
			       total;

	if (options->style == GRAPH_FRACTAL)
		return (struct call_tree_limits){ .least_share = options->threshold / 100 };
	return (struct call_tree_limits){
		.least_period =
			(u64)(MAX(whole * options->threshold, total * outline->percent_limit) / 100)
	};
}

/* NULL if the row is closed. */
static const struct opened_row *open_row(struct outline *outline, size_t index)
{
	struct outline_line line = row_line(outline, index);
	struct opened_row *opened = outline->rows.items[index].opened;

	if (line.fold != FOLD_OPEN)
		return NULL;
	if (!outline->has_indexed_chains)
		hists__index_chains(outline->hists, outline->table, 0);
	outline->has_indexed_chains = true;
	if (!opened) {
		opened = outline->rows.items[index].opened = xcalloc(1, sizeof(*opened));
		call_tree__build(&opened->tree, outline->hists, line.row,
				 find_limits(outline, line.row));
	}
	if (opened->latest_choice != outline->latest_choice) {
		opened->latest_choice = outline->latest_choice;
		opened->lines.len = 0;
		list_branches(outline, opened, &line, outline->choice_for_all);
	}
	return opened;
}

static size_t last_line(struct outline *outline, size_t row)
{
	const struct opened_row *opened = open_row(outline, row);

	return opened ? opened->lines.len : 0;
}

struct outline_line outline__line(struct outline *outline, struct outline_place place)
{
	const struct opened_row *opened = place.line ? open_row(outline, place.row) : NULL;

	return opened ? opened->lines.items[place.line - 1] : row_line(outline, place.row);
}

static void forget_rows(struct outline *outline)
{
	vec_for_each(row, &outline->rows) {
		if (!row->opened)
			continue;
		call_tree__free(&row->opened->tree);
		vec_free(&row->opened->lines);
		free(row->opened);
	}
	vec_free(&outline->rows);
}

void outline__show(struct outline *outline, struct hists *hists, const struct hist_table *table)
{
	forget_rows(outline);
	outline->hists = hists;
	outline->table = table;
	outline->has_indexed_chains = false;
	outline->selected = outline->top = (struct outline_place){ 0 };
	vec_for_each(row, &table->rows) {
		if (hist_row__reaches(hists, table, *row, outline->percent_limit))
			vec_push(&outline->rows, { .row = *row });
	}
}

void outline__free(struct outline *outline)
{
	forget_rows(outline);
	hashmap__free(&outline->choices);
}

bool outline__advance(struct outline *outline, struct outline_place *place, int lines)
{
	for (; lines > 0; lines--) {
		if (place->line < last_line(outline, place->row))
			place->line++;
		else if (place->row + 1 < outline->rows.len)
			*place = (struct outline_place){ place->row + 1, 0 };
		else
			return false;
	}
	for (; lines < 0; lines++) {
		if (place->line)
			place->line--;
		else if (place->row)
			place->line = last_line(outline, --place->row);
		else
			return false;
	}
	return true;
}

void outline__select_last(struct outline *outline)
{
	size_t row = outline->rows.len - 1;

	outline->selected = (struct outline_place){ row, last_line(outline, row) };
}

void outline__settle(struct outline *outline, int height)
{
	struct outline_place *top = &outline->top, bottom;

	if (outline_place__compare(outline->selected, *top) < 0)
		*top = outline->selected;
	bottom = *top;
	outline__advance(outline, &bottom, height - 1);
	*top = outline_place__compare(outline->selected, bottom) > 0 ? outline->selected : bottom;
	outline__advance(outline, top, 1 - height);
}

struct outline_bookmark outline__bookmark(struct outline *outline)
{
	struct outline_bookmark bookmark = { 0 };
	struct outline_place place = outline->top;
	struct outline_line line;

	if (!outline->rows.len)
		return bookmark;
	line = outline__line(outline, outline->selected);
	bookmark.row = name_row(outline, line.row);
	bookmark.line = line.name;
	bookmark.step = line.step;
	while (outline_place__compare(place, outline->selected) < 0 &&
	       outline__advance(outline, &place, 1))
		bookmark.lines_above++;
	return bookmark;
}

static void select_line(struct outline *outline, size_t row, struct outline_bookmark bookmark)
{
	outline->selected = (struct outline_place){ row, 0 };
	for (size_t i = 1, last = last_line(outline, row); i <= last; i++) {
		struct outline_line line = outline__line(outline, (struct outline_place){ row, i });

		if (line.name == bookmark.line && line.step <= bookmark.step)
			outline->selected.line = i;
	}
	outline->top = outline->selected;
	outline__advance(outline, &outline->top, -bookmark.lines_above);
}

void outline__return_to(struct outline *outline, struct outline_bookmark bookmark)
{
	for (size_t row = 0; row < outline->rows.len && bookmark.row; row++) {
		if (name_row(outline, outline->rows.items[row].row) == bookmark.row) {
			select_line(outline, row, bookmark);
			return;
		}
	}
}

static u32 make_choice(struct outline *outline, bool open)
{
	outline->latest_choice += CHOICE_STEP;
	return outline->latest_choice | (open ? CHOSE_OPEN : 0);
}

void outline__fold(struct outline *outline, bool open, bool deep)
{
	struct outline_bookmark bookmark = outline__bookmark(outline);
	u32 choice = make_choice(outline, open);

	hashmap__put(&outline->choices, bookmark.line, FOR_LINE, choice);
	if (deep)
		hashmap__put(&outline->choices, bookmark.line, FOR_ALL_BELOW, choice);
	select_line(outline, outline->selected.row, bookmark);
}

void outline__fold_all(struct outline *outline, bool open)
{
	struct outline_bookmark bookmark = outline__bookmark(outline);

	outline->choice_for_all = make_choice(outline, open);
	select_line(outline, outline->selected.row, bookmark);
}
