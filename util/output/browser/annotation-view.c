/* What the keys do in an annotation, and moving from one function to another. */
#include "output/browser/annotation-view.h"

#include "analysis/annotate/annotator.h"
#include "binary/disassembly/objdump.h"
#include "format/event/kinds.h"
#include "output/browser/annotation-screen.h"

#define SCROLL_STEP 20
#define TITLE "Annotate"

static const char help[] = "Up Down PgUp PgDn Home End   move\n"
			   "H              go to the hottest instruction\n"
			   "Tab Shift-Tab  go to the next hottest, or back\n"
			   "L              list the source lines, hottest first\n"
			   "Enter Right    follow a jump or a call\n"
			   "Left Esc q     go back\n"
			   "> < f          the next function, the previous, a list\n"
			   "/ n N          search, find the next, the previous\n"
			   ", .            scroll sideways\n"
			   "s              source on or off\n"
			   "k              line numbers on or off\n"
			   "j              jump arrows on or off\n"
			   "o              offsets or addresses\n"
			   "R              instruction bytes on or off\n"
			   "t              percent, period or samples\n"
			   "p              percent of the function, or of all\n"
			   "b              percent by period, or by samples\n"
			   "i              this line and all notes in full";

struct visit {
	struct sampled_function function;
	u32 line;
};

struct annotation_view {
	struct annotate_options options;
	struct annotator annotator;
	struct annotation_screen screen;
	struct sampled_functions all; /* for the samples of a callee */
	const struct sampled_functions *chosen;
	size_t position; /* in chosen */
	struct sampled_function function;
	VEC(struct visit) callers;
	struct strbuf search;
};

static void view__init(struct annotation_view *view, struct hists *hists,
		       const struct annotate_options *options)
{
	*view = (struct annotation_view){ .options = *options,
					  .annotator = { .hists = hists,
							 .options = &view->options },
					  .chosen = &view->all };
	view->options.jump_arrows = true;
}

static void view__free(struct annotation_view *view)
{
	annotation_screen__free(&view->screen);
	annotator__free(&view->annotator);
	sampled_functions__free(&view->all);
	vec_free(&view->callers);
	strbuf__free(&view->search);
}

/* If this fails, the function before stays. */
static struct error *open_function(struct annotation_view *view, struct sampled_function function)
{
	struct annotation annotation;

	TRY(annotation__make(&annotation, &view->annotator, &function));
	view->function = function;
	annotation_screen__set(&view->screen, &annotation);
	if (!function.counts.len)
		strbuf__add_str(&view->screen.message,
				"This function has no samples of its own in this view.");
	return NULL;
}

static struct error *open_symbol(struct annotation_view *view, const struct hist_table *table,
				 struct symbol *symbol)
{
	const struct sampled_function *sampled = sampled_functions__find(&view->all, table, symbol);

	return open_function(
		view,
		sampled ? *sampled : (struct sampled_function){ .symbol = symbol, .table = table });
}

static struct error *open_chosen(struct annotation_view *view, size_t position)
{
	TRY(open_function(view, view->chosen->list.items[position]));
	view->position = position;
	view->callers.len = 0;
	return NULL;
}

/* Passes over functions without code, and says so. If none has any, returns the first error. */
static struct error *open_nearest(struct annotation_view *view, size_t position, int step)
{
	struct error *first = NULL;

	for (; position < view->chosen->list.len; position += (size_t)step) {
		struct error *error = open_chosen(view, position);

		if (!error) {
			if (first)
				strbuf__addf(&view->screen.message, "Skipped: %s", first->message);
			error__free(first);
			return NULL;
		}
		if (error->code == OBJDUMP_MISSING)
			return error__first(error, first);
		first = error__first(first, error);
	}
	if (!first)
		strbuf__add_str(&view->screen.message, "There are no more functions.");
	return first;
}

static void choose_function(struct annotation_view *view)
{
	__cleanup(str_vec__free) str_vec items = { 0 };
	int choice;

	vec_for_each(function, &view->chosen->list)
		vec_push(&items,
			 xasprintf("%6.2f%%  %s  %s",
				   percent_of(function->own.period, function->whole_period),
				   evsel__title(function->table->leader), function->symbol->name));
	choice = terminal__choose("Functions", (const char *const *)items.items, items.len,
				  view->position);
	if (choice >= 0)
		terminal__explain(TITLE, open_chosen(view, (size_t)choice));
}

static u32 selected_instruction(const struct annotation_screen *screen)
{
	return screen->annotation.lines.items[annotation_screen__line(screen)].instruction;
}

static void go_to_instruction(struct annotation_screen *screen, u32 instruction)
{
	annotation_screen__go_to(screen, screen->annotation.origins.items[instruction].line);
}

/* A @step of 0 goes to the hottest. */
static void go_by_heat(struct annotation_screen *screen, int step)
{
	autovec u32_vec ranked = annotation__rank_instructions(&screen->annotation);
	size_t rank = 0;

	if (!ranked.len)
		return;
	for (size_t i = 0; step && i < ranked.len; i++) {
		if (ranked.items[i] == selected_instruction(screen))
			rank = (i + ranked.len + (size_t)step) % ranked.len;
	}
	go_to_instruction(screen, ranked.items[rank]);
}

static u32 hottest_instruction_of(const struct annotation *annotation, u32 srcline)
{
	autovec u32_vec ranked = annotation__rank_instructions(annotation);

	vec_for_each(instruction, &ranked) {
		if (annotation->origins.items[*instruction].srcline == srcline)
			return *instruction;
	}
	return 0;
}

static void choose_source_line(struct annotation_screen *screen)
{
	const struct annotation *annotation = &screen->annotation;
	autovec u32_vec ranked = annotation__rank_srclines(annotation);
	__cleanup(str_vec__free) str_vec items = { 0 };
	int choice;

	if (!ranked.len) {
		strbuf__add_str(&screen->message, "No source line is known to have samples.");
		return;
	}
	vec_for_each(index, &ranked) {
		const struct sampled_srcline *srcline = &annotation->srclines.items[*index];

		vec_push(&items, xasprintf("%6.2f%%  %s  %s",
					   annotation__percent(annotation, srcline->counts, 0),
					   srcline->name, srcline->text));
	}
	choice = terminal__choose("Source lines", (const char *const *)items.items, items.len, 0);
	if (choice >= 0)
		go_to_instruction(screen, hottest_instruction_of(annotation, ranked.items[choice]));
}

static void follow(struct annotation_view *view)
{
	struct annotation_screen *screen = &view->screen;
	const struct disassembly *code = &screen->annotation.code;
	struct visit here = { view->function, annotation_screen__line(screen) };
	u32 index = selected_instruction(screen);
	const struct instruction *instruction = &code->instructions.items[index];
	u32 line = annotation__jump_target(&screen->annotation, index);
	struct symbol *callee =
		instruction->has_target ? disassembly__symbol_at(code, instruction->target) : NULL;

	if (line != NO_ID)
		annotation_screen__go_to(screen, line);
	else if (!callee)
		strbuf__add_str(&screen->message, "This is no jump or call to a known function.");
	else if (terminal__explain(TITLE, open_symbol(view, view->function.table, callee)))
		vec_push(&view->callers, here);
}

/* Returns false if there is no caller to go back to. */
static bool go_back(struct annotation_view *view)
{
	struct visit caller;

	if (!view->callers.len)
		return false;
	caller = view->callers.items[--view->callers.len];
	if (terminal__explain(TITLE, open_function(view, caller.function)))
		annotation_screen__go_to(&view->screen, caller.line);
	return true;
}

static void find(struct annotation_view *view, int step)
{
	struct annotation_screen *screen = &view->screen;
	size_t count = screen->shown.len, at = screen->scroller.selected;

	if (!view->search.len)
		return;
	for (size_t i = 0; i < count; i++) {
		at = (at + count + (size_t)step) % count;
		if (strcasestr(screen->annotation.lines.items[screen->shown.items[at]].text,
			       view->search.data)) {
			annotation_screen__go_to(screen, screen->shown.items[at]);
			return;
		}
	}
	strbuf__addf(&screen->message, "Not found: %s", view->search.data);
}

static void show_details(const struct annotation_screen *screen)
{
	const struct annotation *annotation = &screen->annotation;
	const char *function = annotation->origins.items[selected_instruction(screen)].function;
	STRBUF(text);

	strbuf__addf(&text, "%s\n\n%s\n%s\n",
		     annotation->lines.items[annotation_screen__line(screen)].text,
		     function ? function : annotation->code.symbol->name,
		     annotation->code.symbol->dso->long_name);
	vec_for_each(note, &annotation->notes)
		strbuf__addf(&text, "\n%s", *note);
	terminal__show_text("This line", text.data);
}

/* Returns whether the key is one that changes what is shown. */
static bool switch_display(struct annotation_view *view, int key)
{
	struct annotate_options *options = &view->options;
	struct annotation_screen *screen = &view->screen;
	const struct {
		int key;
		bool *value;
	} switches[] = {
		{ 's', &options->source },	     { 'j', &options->jump_arrows },
		{ 'R', &options->raw_bytes },	     { 'p', &options->percent.is_global },
		{ 'b', &options->percent.by_hits },  { 'o', &screen->show_offsets },
		{ 'k', &screen->hide_line_numbers },
	};

	for (size_t i = 0; i < ARRAY_SIZE(switches); i++) {
		if (switches[i].key != key)
			continue;
		*switches[i].value = !*switches[i].value;
		if (key == 's')
			annotation_screen__go_to(screen, annotation_screen__line(screen));
		return true;
	}
	return false;
}

static void next_unit(struct annotate_options *options)
{
	enum annotate_unit unit = annotate_options__unit(options);

	options->show_period = unit == UNIT_PERCENT;
	options->show_samples = unit == UNIT_PERIOD;
}

/* Returns false to leave. */
static bool take_key(struct annotation_view *view, int key)
{
	struct annotation_screen *screen = &view->screen;

	switch (key) {
	case KEY_QUIT:
		return false;
	case 'q':
	case KEY_ESCAPE:
	case KEY_LEFT:
		return go_back(view);
	case KEY_ENTER:
	case KEY_RIGHT:
		follow(view);
		break;
	case 'H':
	case KEY_TAB:
	case KEY_BACK_TAB:
		go_by_heat(screen, (key == KEY_TAB) - (key == KEY_BACK_TAB));
		break;
	case 'L':
		choose_source_line(screen);
		break;
	case '>':
		terminal__explain(TITLE, open_nearest(view, view->position + 1, 1));
		break;
	case '<':
		terminal__explain(TITLE, open_nearest(view, view->position - 1, -1));
		break;
	case 'f':
		choose_function(view);
		break;
	case '/':
		strbuf__clear(&view->search);
		if (terminal__prompt("Search: ", &view->search))
			find(view, 1);
		break;
	case 'n':
	case 'N':
		find(view, key == 'n' ? 1 : -1);
		break;
	case '.':
		screen->scrolled_columns += SCROLL_STEP;
		break;
	case ',':
		screen->scrolled_columns = MAX(screen->scrolled_columns - SCROLL_STEP, 0);
		break;
	case 't':
		next_unit(&view->options);
		break;
	case 'i':
		show_details(screen);
		break;
	case '?':
	case 'h':
	case KEY_F1:
		terminal__show_text("Keys", help);
		break;
	default:
		if (!switch_display(view, key))
			scroller__move(&screen->scroller, key, screen->shown.len,
				       annotation_screen__height(screen));
	}
	return true;
}

static void run(struct annotation_view *view)
{
	int key;

	do {
		annotation_screen__draw(&view->screen);
		key = terminal__read_key(-1);
		if (key != KEY_RESIZE)
			strbuf__clear(&view->screen.message);
	} while (take_key(view, key));
}

/* An inlined function is annotated as part of the one that holds it. */
static struct error *function_of_row(struct hists *hists, frame_id frame, struct symbol **symbol)
{
	const struct column_layout *layout = &hists->layout;

	if (hists->options->columns.mode == HIST_BRANCH)
		return error__remedy(error__new("these rows count branches, not samples"),
				     "use 'perf annotate', or report with --no-branch-stack");
	if (!column_layout__has_key(layout, "symbol") && !column_layout__has_key(layout, "srcline"))
		return error__remedy(error__new("this row is not a function"), "sort by symbol");
	*symbol = frame__find_symbol(hists__frame(hists, frame));
	if (*symbol && (*symbol)->inlined)
		*symbol = dso__find_symbol((*symbol)->dso, (*symbol)->start);
	return *symbol && (*symbol)->dso ? NULL : error__new("this row is in no known function");
}

struct error *annotation_view__show(struct hists *hists, const struct hist_table *table,
				    frame_id frame)
{
	__cleanup(config__free) struct config config = { 0 };
	struct annotate_options options;
	struct symbol *symbol = NULL;
	const struct sampled_function *sampled;
	__cleanup(view__free) struct annotation_view view = { 0 };

	TRY(function_of_row(hists, frame, &symbol));
	TRY(config__load(&config));
	TRY(annotate_options__configure(&options, &config));
	options.objdump = hists->options->objdump ?: options.objdump;
	options.style = hists->options->disassembler_style ?: options.style;
	view__init(&view, hists, &options);
	sampled_functions__add(&view.all, hists, table);
	sampled = sampled_functions__find(&view.all, table, symbol);
	view.position = sampled ? (size_t)(sampled - view.all.list.items) : 0;
	TRY(open_symbol(&view, table, symbol));
	run(&view);
	return NULL;
}

struct error *annotation_view__browse(struct hists *hists, const struct annotate_options *options,
				      const struct sampled_functions *chosen)
{
	__cleanup(view__free) struct annotation_view view = { 0 };
	struct error *error;

	TRY(terminal__open());
	view__init(&view, hists, options);
	view.chosen = chosen;
	vec_for_each(table, &hists->tables)
		sampled_functions__add(&view.all, hists, table);
	error = open_nearest(&view, 0, 1);
	if (!error)
		run(&view);
	terminal__close();
	return error;
}
