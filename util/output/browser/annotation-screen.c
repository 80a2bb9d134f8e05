#include "output/browser/annotation-screen.h"

#include "binary/symbol/short-name.h"
#include "output/text/annotation-text.h"

#define TITLE_ROWS 2
#define NR_LANES 5
#define HINTS "? help  q back  Tab next hottest  L hot lines  Enter follow  s source  / search"

void annotation_screen__set(struct annotation_screen *screen, const struct annotation *annotation)
{
	autovec u32_vec ranked = annotation__rank_instructions(annotation);

	annotation__free(&screen->annotation);
	jump_arrows__free(&screen->arrows);
	screen->annotation = *annotation;
	screen->scrolled_columns = 0;
	jump_arrows__lay_out(&screen->arrows, annotation, NR_LANES);
	annotation_screen__go_to(screen,
				 annotation->origins.items[ranked.len ? ranked.items[0] : 0].line);
}

void annotation_screen__free(struct annotation_screen *screen)
{
	annotation__free(&screen->annotation);
	jump_arrows__free(&screen->arrows);
	vec_free(&screen->shown);
	strbuf__free(&screen->message);
}

u32 annotation_screen__line(const struct annotation_screen *screen)
{
	return screen->shown.items[MIN(screen->scroller.selected, screen->shown.len - 1)];
}

int annotation_screen__height(const struct annotation_screen *screen)
{
	int footer =
		2 + (screen->annotation.notes.len > 0) + (screen->annotation.skid_note != NULL);

	return MAX(terminal__rows() - TITLE_ROWS - footer, 1);
}

void annotation_screen__go_to(struct annotation_screen *screen, u32 line)
{
	const struct annotation *annotation = &screen->annotation;
	size_t height = (size_t)annotation_screen__height(screen);
	size_t selected = 0, last_top;

	screen->shown.len = 0;
	for (u32 i = 0; i < annotation->lines.len; i++) {
		if (annotation->lines.items[i].kind == LINE_SOURCE && !annotation->options->source)
			continue;
		selected += i < line;
		vec_push(&screen->shown, i);
	}
	last_top = screen->shown.len - MIN(screen->shown.len, height);
	screen->scroller =
		(struct scroller){ selected, MIN(selected - MIN(selected, height / 2), last_top) };
}

static void draw_title(const struct annotation_screen *screen)
{
	const struct annotation *annotation = &screen->annotation;
	const struct symbol *symbol = annotation->code.symbol;
	autovec u32_vec srclines = annotation__rank_srclines(annotation);
	STRBUF(events);
	STRBUF(name);

	short_name__add(&name, symbol->name);
	hist_table__add_event_names(&events, annotation->hists, annotation->table);
	terminal__start_line(0, STYLE_BAR, screen->scrolled_columns);
	terminal__writef(STYLE_BAR, "%s  %s  %llu samples of %s, %.2f%% of all", strbuf__str(&name),
			 symbol->dso->short_name, annotation->sums[0].samples, events.data,
			 percent_of(annotation->sums[0].period, annotation->totals[0].period));
	terminal__start_line(1, STYLE_HEADING, 0);
	terminal__writef(STYLE_HEADING, "%*s (%s)", (int)annotation__column_width(annotation),
			 annotation__column_heading(annotation),
			 percent_type__name(annotation->options->percent));
	if (srclines.len) {
		const struct sampled_srcline *srcline =
			&annotation->srclines.items[srclines.items[0]];

		terminal__writef(STYLE_HEADING, "  hottest line: %s, %.2f%%", srcline->name,
				 annotation__percent(annotation, srcline->counts, 0));
	}
}

static void draw_counts(const struct annotation *annotation, const struct annotated_line *line)
{
	const struct table_total *counts = annotation__counts(annotation, line->instruction);

	for (u32 event = 0; event < annotation->nr_events; event++) {
		double percent = annotation__percent(annotation, counts, event);
		autofree char *text = annotation__count_text(annotation, counts, event);

		terminal__writef(terminal__percent_style(percent), "%*s",
				 (int)annotation__column_width(annotation),
				 line->kind == LINE_INSTRUCTION && counts[event].samples ? text :
											   "");
	}
}

static void draw_arrows(const struct annotation_screen *screen, u32 line)
{
	struct arrow_cell cells[NR_LANES + 1];

	terminal__write(STYLE_PLAIN, " ");
	if (!screen->annotation.options->jump_arrows)
		return;
	jump_arrows__draw(&screen->arrows, line, cells);
	for (u32 i = 0; i <= screen->arrows.nr_lanes; i++) {
		bool is_followed = cells[i].from == annotation_screen__line(screen);

		terminal__write(is_followed ? STYLE_WARNING : STYLE_FAINT,
				arrow_piece__text(cells[i].piece, terminal__is_utf8()));
	}
}

static void draw_instruction(const struct annotation_screen *screen, u32 index)
{
	const struct annotation *annotation = &screen->annotation;
	u64 address = annotation->code.instructions.items[index].address;
	double heat = annotation__heat(annotation, annotation__counts(annotation, index));
	autofree char *text = annotation__instruction_text(annotation, index, 0);
	autofree char *place = annotation__address_text(
		annotation, screen->show_offsets ? address - annotation->code.start : address);

	terminal__writef(STYLE_FAINT, "   %s %s ", place,
			 annotation__flow_mark(annotation, index, terminal__is_utf8()));
	terminal__write(terminal__percent_style(heat), text);
}

static void draw_line(const struct annotation_screen *screen, int row, u32 index, bool is_selected)
{
	const struct annotated_line *line = &screen->annotation.lines.items[index];
	enum terminal_style prose = line->kind == LINE_FUNCTION ? STYLE_HEADING :
				    line->is_context		? STYLE_FAINT :
								  STYLE_SOURCE;

	terminal__start_line(row, is_selected ? STYLE_SELECTED : STYLE_PLAIN,
			     screen->scrolled_columns);
	draw_counts(&screen->annotation, line);
	draw_arrows(screen, index);
	if (line->kind == LINE_INSTRUCTION) {
		draw_instruction(screen, line->instruction);
		return;
	}
	terminal__write(STYLE_PLAIN, " ");
	if (line->kind == LINE_SOURCE && !screen->hide_line_numbers)
		terminal__writef(STYLE_FAINT, "%-4u ", line->number);
	terminal__write(prose, line->text);
}

static void draw_whereabouts(const struct annotation_screen *screen, int row)
{
	const struct annotation *annotation = &screen->annotation;
	u32 index = annotation->lines.items[annotation_screen__line(screen)].instruction;
	const struct instruction_origin *origin = &annotation->origins.items[index];
	const struct sampled_srcline *srcline;

	terminal__start_line(row, STYLE_HEADING, screen->scrolled_columns);
	if (origin->srcline == NO_ID)
		return;
	srcline = &annotation->srclines.items[origin->srcline];
	terminal__writef(STYLE_HEADING, "%s, %.2f%%, in %s", srcline->name,
			 annotation__percent(annotation, srcline->counts, 0), origin->function);
}

void annotation_screen__draw(struct annotation_screen *screen)
{
	int height = annotation_screen__height(screen);
	int row = TITLE_ROWS + height;

	scroller__settle(&screen->scroller, screen->shown.len, height);
	terminal__clear();
	draw_title(screen);
	for (size_t i = screen->scroller.top;
	     i < MIN(screen->shown.len, screen->scroller.top + (size_t)height); i++)
		draw_line(screen, TITLE_ROWS + (int)(i - screen->scroller.top),
			  screen->shown.items[i], i == screen->scroller.selected);
	draw_whereabouts(screen, row++);
	if (screen->annotation.notes.len)
		terminal__line(row++, STYLE_WARNING, screen->annotation.notes.items[0]);
	if (screen->annotation.skid_note)
		terminal__line(row++, STYLE_FAINT, screen->annotation.skid_note);
	terminal__line(row, STYLE_BAR, screen->message.len ? screen->message.data : HINTS);
}
