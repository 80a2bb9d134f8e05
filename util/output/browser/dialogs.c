/* Scrolling, and the prompt and boxes that are drawn over a screen. */
#include "base/text.h"
#include "output/browser/terminal.h"

#define CONTROL(letter) ((letter)&037)
#define BOX_MARGIN 2 /* the line and a space */

bool scroller__move(struct scroller *scroller, int key, size_t count, int height)
{
	size_t page = (size_t)MAX(height, 1);

	switch (key) {
	case KEY_UP:
	case 'k':
		scroller->selected -= scroller->selected > 0;
		break;
	case KEY_DOWN:
	case 'j':
		scroller->selected++;
		break;
	case KEY_PAGE_UP:
		scroller->selected -= MIN(scroller->selected, page);
		scroller->top -= MIN(scroller->top, page);
		break;
	case KEY_PAGE_DOWN:
	case ' ':
		scroller->selected += page;
		scroller->top += page;
		break;
	case KEY_HOME:
		scroller->selected = 0;
		break;
	case KEY_END:
		scroller->selected = count;
		break;
	default:
		return false;
	}
	scroller__settle(scroller, count, height);
	return true;
}

void scroller__settle(struct scroller *scroller, size_t count, int height)
{
	size_t page = (size_t)MAX(height, 1);

	scroller->selected = MIN(scroller->selected, count ? count - 1 : 0);
	scroller->top = MIN(scroller->top, count > page ? count - page : 0);
	scroller->top = MIN(scroller->top, scroller->selected);
	if (scroller->selected >= scroller->top + page)
		scroller->top = scroller->selected - page + 1;
}

static void erase_character(struct strbuf *text)
{
	size_t length = text->len;

	while (length && ((u8)text->data[--length] & 0xc0) == 0x80)
		;
	strbuf__set_len(text, length);
}

bool terminal__prompt(const char *label, struct strbuf *text)
{
	for (;;) {
		int width = terminal__text_width(label) + terminal__text_width(strbuf__str(text));
		int key;

		terminal__start_line(terminal__rows() - 1, STYLE_PLAIN,
				     MAX(width + 2 - terminal__columns(), 0));
		terminal__write(STYLE_HEADING, label);
		terminal__write(STYLE_PLAIN, strbuf__str(text));
		terminal__write(STYLE_BAR, " ");
		key = terminal__read_key(-1);
		if (key == KEY_ENTER || key == KEY_ESCAPE || key == KEY_QUIT)
			return key == KEY_ENTER;
		if (key == KEY_BACKSPACE)
			erase_character(text);
		else if (key == CONTROL('u'))
			strbuf__clear(text);
		else if (key >= ' ' && key <= UINT8_MAX)
			strbuf__add_char(text, (char)key);
	}
}

size_t terminal__fitting_length(const char *line, size_t length, int width)
{
	size_t fitting = 0;

	while (fitting < length) {
		size_t size = utf8_char_length(line + fitting, length - fitting);
		char character[8] = { 0 };

		size += !size;
		memcpy(character, line + fitting, size);
		width -= terminal__text_width(character);
		if (width < 0 && fitting)
			break;
		fitting += size;
	}
	return fitting;
}

static void wrap(const char *text, int width, str_vec *lines)
{
	while (*text) {
		size_t length = strcspn(text, "\n");
		size_t fitting = terminal__fitting_length(text, length, width);
		const char *space = fitting < length ? memrchr(text, ' ', fitting) : NULL;

		if (space && space > text + fitting / 2)
			fitting = (size_t)(space - text) + 1;
		vec_push(lines, xstrndup(text, fitting));
		text += fitting + (text[fitting] == '\n');
	}
}

static int most_lines(void)
{
	return MAX(terminal__rows() - 2, 1);
}

static int most_columns(void)
{
	return MAX(terminal__columns() - 2 * BOX_MARGIN, 1);
}

/* @selected may be past the end. */
static void draw_box(const char *title, const char *const *lines, size_t count, size_t first,
		     size_t selected)
{
	int height = (int)MIN(count, (size_t)most_lines());
	int width = terminal__text_width(title) + 2;
	int row = (terminal__rows() - height - 2) / 2, column;

	for (size_t i = 0; i < count; i++)
		width = MAX(width, terminal__text_width(lines[i]));
	width = MIN(width, most_columns());
	column = (terminal__columns() - width) / 2;
	terminal__box(row, column - BOX_MARGIN, height + 2, width + 2 * BOX_MARGIN);
	terminal__move(row, column);
	terminal__writef(STYLE_HEADING, " %s ", title);
	for (size_t i = first; i < first + (size_t)height; i++) {
		enum terminal_style style = i == selected ? STYLE_SELECTED : STYLE_PLAIN;
		autofree char *line = xstrndup(
			lines[i], terminal__fitting_length(lines[i], strlen(lines[i]), width));

		terminal__move(++row, column);
		terminal__writef(style, "%s%*s", line, MAX(width - terminal__text_width(line), 0),
				 "");
	}
	terminal__move(row + 1, column);
	if (first + (size_t)height < count)
		terminal__write(STYLE_HEADING, " more below ");
}

void terminal__show_text(const char *title, const char *text)
{
	struct scroller first = { 0 };
	size_t positions;
	int key;

	do {
		__cleanup(str_vec__free) str_vec lines = { 0 };

		wrap(text, most_columns(), &lines);
		positions = lines.len - MIN(lines.len, (size_t)most_lines()) + 1;
		scroller__settle(&first, positions, most_lines());
		draw_box(title, (const char *const *)lines.items, lines.len, first.selected,
			 lines.len);
		key = terminal__read_key(-1);
	} while (key == KEY_RESIZE ||
		 (positions > 1 && scroller__move(&first, key, positions, most_lines())));
}

bool terminal__explain(const char *title, struct error *error)
{
	STRBUF(text);

	if (!error)
		return true;
	strbuf__addf(&text, "%s\n%s", error->message, error->remedy ?: "");
	terminal__show_text(title, text.data);
	error__free(error);
	return false;
}

int terminal__choose(const char *title, const char *const *items, size_t count, size_t selected)
{
	struct scroller scroller = { .selected = selected };

	while (count) {
		int key;

		scroller__settle(&scroller, count, most_lines());
		draw_box(title, items, count, scroller.top, scroller.selected);
		key = terminal__read_key(-1);
		if (key == KEY_ENTER || key == KEY_RIGHT)
			return (int)scroller.selected;
		if (key == KEY_ESCAPE || key == KEY_LEFT || key == KEY_QUIT || key == 'q')
			break;
		scroller__move(&scroller, key, count, most_lines());
	}
	return -1;
}
