/*
 * The whole terminal as a screen of lines. There is one, and one thread uses it.
 *
 * The terminal is restored by terminal__close(), by exit() and by every signal that ends the
 * process. While it is open, what is logged is held back, and written to stderr on closing.
 */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"

/* Other keys are their ASCII code, or one byte of their UTF-8. */
enum terminal_key {
	KEY_NONE = -1, /* the time ran out */
	KEY_TAB = '\t',
	KEY_ENTER = '\r',
	KEY_ESCAPE = 033,
	KEY_BACKSPACE = 0177,
	KEY_UP = 0x100,
	KEY_DOWN,
	KEY_LEFT,
	KEY_RIGHT,
	KEY_PAGE_UP,
	KEY_PAGE_DOWN,
	KEY_HOME,
	KEY_END,
	KEY_BACK_TAB,
	KEY_F1,
	KEY_RESIZE, /* draw again; also after a stop with Ctrl-Z */
	KEY_QUIT, /* the terminal is gone, or a signal came that the program handles; it repeats */
};

/* Without colour, as with NO_COLOR, these are plain, bold or reversed. */
enum terminal_style {
	STYLE_PLAIN,
	STYLE_BAR,	/* the title and status lines */
	STYLE_SELECTED, /* a row that starts in it has it throughout */
	STYLE_HEADING,
	STYLE_HOT,
	STYLE_WARM,
	STYLE_SOURCE, /* source code among instructions */
	STYLE_FAINT,  /* addresses, and lines that join things */
	STYLE_WARNING,
	NR_STYLES,
};

/* Whether standard output is a terminal that can move its cursor, with a keyboard to read. */
bool terminal__is_usable(void);
struct error *terminal__open(void) __must_check;
void terminal__close(void);

int terminal__rows(void);
int terminal__columns(void);
/* Whether the locale lets it show more than ASCII. */
bool terminal__is_utf8(void);

/* Drawing shows at the next terminal__read_key(). */
void terminal__clear(void);
/* Blanks the row in @style and moves to its start. Its first @scrolled columns will be left out. */
void terminal__start_line(int row, enum terminal_style style, int scrolled);
/* Cut at the edge. Control characters and bytes that are not UTF-8 are shown as \xNN. */
void terminal__write(enum terminal_style style, const char *text);
void terminal__writef(enum terminal_style style, const char *format, ...) __printf(2, 3);
/* A whole row in one style. */
void terminal__line(int row, enum terminal_style style, const char *text);
/* The columns that terminal__write() takes for the text. */
int terminal__text_width(const char *text);
/* How many bytes of the line fit in @width columns; at least one character. */
size_t terminal__fitting_length(const char *line, size_t length, int width);
/* Goes on at this column of the row. */
void terminal__move(int row, int column);
/* Blanks an area, and draws a line around it. */
void terminal__box(int row, int column, int height, int width);
/* Hot from 5%, warm above 0.5%, else plain. */
enum terminal_style terminal__percent_style(double percent);

/* Waits up to @timeout_ms, or for ever if that is negative. Returns an enum terminal_key. */
int terminal__read_key(int timeout_ms);
/* Has @callback run every 50 ms or so during any wait for a key. NULL ends that. */
void terminal__while_waiting(void (*callback)(void *context), void *context);
/* Says how a long job is going, whether or not the screen is open. NULL erases it. */
void terminal__show_progress(const char *text);

/* Starts holding messages before the screen is open. terminal__close() ends it either way. */
void terminal__hold_messages(void);

/* A position in a list that is taller than its window. */
struct scroller {
	size_t selected, top;
};

/* Takes the arrows, j, k, the page keys, space, Home and End. Returns whether it was one. */
bool scroller__move(struct scroller *scroller, int key, size_t count, int height);
/* Brings the selection into the list, and the window to the selection. Call it before drawing. */
void scroller__settle(struct scroller *scroller, size_t count, int height);

/* These draw over the screen, and return when the user is done; the caller then draws again. */

/* Edits @text, which starts as it is given, on the last row. Returns false if cancelled. */
bool terminal__prompt(const char *label, struct strbuf *text);
/* Shows lines of text in a box, wrapped and scrollable: for help, errors and long names. */
void terminal__show_text(const char *title, const char *text);
/* Shows the error, if there is one, and frees it. Returns whether there was none. */
bool terminal__explain(const char *title, struct error *error);
/* Returns the index of the chosen item, or -1. */
int terminal__choose(const char *title, const char *const *items, size_t count, size_t selected);
