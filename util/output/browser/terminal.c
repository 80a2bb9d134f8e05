/* The screen, drawn through slang, and the keys. */
#include "output/browser/terminal.h"

#define ENABLE_SLFUTURE_CONST 1
#include <slang.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "output/browser/tty.h"
#include "output/text/table.h"

#define WAITING_PERIOD_MS 50
#define SEQUENCE_GAP_MS 30 /* Escape is a key of its own if nothing follows this soon */
#define ERASE_LINE "\r\033[K"

static const struct {
	const char *foreground;
	SLtt_Char_Type with_color, without_color;
} styles[NR_STYLES] = {
	[STYLE_PLAIN] = { "default", 0, 0 },
	[STYLE_BAR] = { "default", SLTT_REV_MASK, SLTT_REV_MASK },
	[STYLE_SELECTED] = { "cyan", SLTT_REV_MASK, SLTT_REV_MASK },
	[STYLE_HEADING] = { "default", SLTT_BOLD_MASK, SLTT_BOLD_MASK },
	[STYLE_HOT] = { "red", 0, SLTT_BOLD_MASK },
	[STYLE_WARM] = { "green", 0, 0 },
	[STYLE_SOURCE] = { "cyan", 0, SLTT_BOLD_MASK },
	[STYLE_FAINT] = { "magenta", 0, 0 },
	[STYLE_WARNING] = { "brown", SLTT_REV_MASK, SLTT_REV_MASK | SLTT_BOLD_MASK },
};

static struct {
	bool is_open, shows_progress;
	bool is_in_selected_row;
	pid_t owner; /* a forked child that exits must leave the terminal alone */
	struct strbuf reset;
	void (*while_waiting)(void *context);
	void *waiting_context;
} terminal;

/* slang's own test calls setlocale(), which would change how numbers are printed. */
bool terminal__is_utf8(void)
{
	static const char *const names[] = { "LC_ALL", "LC_CTYPE", "LANG" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *locale = env_value(names[i]);

		if (locale)
			return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
	}
	return false;
}

bool terminal__is_usable(void)
{
	static int usable = -1;

	if (usable < 0)
		usable = isatty(STDOUT_FILENO) && env_value("TERM") && tty__has_keyboard() &&
			 SLtt_initialize(NULL) == 0 && SLtt_tgetstr("cm");
	return usable;
}

static void define_styles(void)
{
	if (env_value("NO_COLOR"))
		SLtt_Use_Ansi_Colors = 0;
	for (int style = 0; style < NR_STYLES; style++) {
		SLtt_set_color(style, NULL, styles[style].foreground, "default");
		SLtt_add_color_attribute(style, styles[style].with_color);
		SLtt_set_mono(style, NULL, styles[style].without_color);
	}
}

static void close_at_exit(void)
{
	if (getpid() == terminal.owner)
		terminal__close();
}

void terminal__hold_messages(void)
{
	if (!terminal.owner)
		atexit(close_at_exit);
	terminal.owner = getpid();
	tty__hold_stderr();
}

/* slang cannot be called from a signal handler, so what it would write is made ready. */
static void prepare_reset(void)
{
	static const char *const capabilities[] = { "me", "ke", "ve", "te" };

	for (size_t i = 0; i < ARRAY_SIZE(capabilities); i++) {
		const char *sequence = SLtt_tgetstr(capabilities[i]);

		if (sequence)
			strbuf__add(&terminal.reset, sequence, strcspn(sequence, "$"));
	}
}

struct error *terminal__open(void)
{
	struct error *error;

	if (!terminal__is_usable())
		return error__remedy(error__new("standard output is not a terminal that can move "
						"its cursor"),
				     "check TERM, or use --stdio");
	terminal__show_progress(NULL);
	terminal__hold_messages();
	prepare_reset();
	SLutf8_enable(terminal__is_utf8());
	define_styles();
	error = tty__take(strbuf__str(&terminal.reset));
	SLtt_get_screen_size();
	if (!error && SLsmg_init_smg() < 0)
		error = error__new("cannot set up the terminal");
	if (error) {
		terminal__close();
		return error;
	}
	terminal.is_open = true;
	SLtt_set_cursor_visibility(0);
	return NULL;
}

void terminal__close(void)
{
	if (terminal.is_open) {
		SLtt_set_cursor_visibility(1);
		SLsmg_reset_smg();
		terminal.is_open = false;
	}
	terminal__show_progress(NULL);
	tty__give_back();
	tty__release_stderr();
	strbuf__free(&terminal.reset);
}

int terminal__rows(void)
{
	return SLtt_Screen_Rows;
}

int terminal__columns(void)
{
	return SLtt_Screen_Cols;
}

void terminal__clear(void)
{
	for (int row = 0; row < terminal__rows(); row++)
		terminal__start_line(row, STYLE_PLAIN, 0);
}

static void refresh_screen(void)
{
	SLsmg_gotorc(terminal__rows() - 1, 0);
	SLsmg_refresh();
}

void terminal__move(int row, int column)
{
	terminal.is_in_selected_row = false;
	SLsmg_gotorc(row, column);
}

void terminal__start_line(int row, enum terminal_style style, int scrolled)
{
	SLsmg_set_color(style);
	SLsmg_fill_region(row, 0, 1, (unsigned)terminal__columns(), ' ');
	terminal__move(row, -scrolled);
	terminal.is_in_selected_row = style == STYLE_SELECTED;
}

static void add_showable(struct strbuf *shown, const char *text)
{
	if (terminal__is_utf8()) {
		text_add_printable(shown, text, strlen(text));
		return;
	}
	/* Alone, a byte of a longer character is escaped. */
	for (; *text; text++)
		text_add_printable(shown, text, 1);
}

void terminal__write(enum terminal_style style, const char *text)
{
	STRBUF(shown);

	add_showable(&shown, text);
	SLsmg_set_color(terminal.is_in_selected_row ? STYLE_SELECTED : style);
	SLsmg_write_string(strbuf__str(&shown));
}

void terminal__writef(enum terminal_style style, const char *format, ...)
{
	STRBUF(text);

	strbuf__add_arguments(&text, format);
	terminal__write(style, strbuf__str(&text));
}

void terminal__line(int row, enum terminal_style style, const char *text)
{
	terminal__start_line(row, style, 0);
	terminal__write(style, text);
}

int terminal__text_width(const char *text)
{
	STRBUF(shown);

	add_showable(&shown, text);
	return shown.len ? (int)SLsmg_strwidth((u8 *)shown.data, (u8 *)shown.data + shown.len) : 0;
}

void terminal__box(int row, int column, int height, int width)
{
	static const char *const pieces[2][3][3] = {
		{ { "+", "-", "+" }, { "|", " ", "|" }, { "+", "-", "+" } },
		{ { "┌", "─", "┐" }, { "│", " ", "│" }, { "└", "─", "┘" } },
	};
	bool is_utf8 = terminal__is_utf8();

	SLsmg_set_color(STYLE_PLAIN);
	for (int y = 0; y < height; y++) {
		terminal__move(row + y, column);
		for (int x = 0; x < width; x++)
			SLsmg_write_string(pieces[is_utf8][(y > 0) + (y == height - 1)]
						 [(x > 0) + (x == width - 1)]);
	}
}

enum terminal_style terminal__percent_style(double percent)
{
	if (percent >= RED_FROM_PERCENT)
		return STYLE_HOT;
	return percent > GREEN_FROM_PERCENT ? STYLE_WARM : STYLE_PLAIN;
}

void terminal__show_progress(const char *text)
{
	STRBUF(line);

	if (terminal.is_open) {
		terminal__line(terminal__rows() - 1, STYLE_BAR, text ? text : "");
		refresh_screen();
	} else if (text || terminal.shows_progress) {
		strbuf__add_str(&line, ERASE_LINE);
		add_showable(&line, text ? text : "");
		strbuf__add_char(&line, '\r');
		(void)write_all(STDOUT_FILENO, line.data, line.len);
		terminal.shows_progress = text != NULL;
	}
}

/* Terminals send these whatever their terminfo entry and keypad mode say. */
static int key_of_sequence(const char *sequence)
{
	static const struct {
		const char *sequence;
		enum terminal_key key;
	} keys[] = {
		{ "A", KEY_UP },       { "B", KEY_DOWN },	{ "C", KEY_RIGHT },
		{ "D", KEY_LEFT },     { "H", KEY_HOME },	{ "1~", KEY_HOME },
		{ "7~", KEY_HOME },    { "F", KEY_END },	{ "4~", KEY_END },
		{ "8~", KEY_END },     { "5~", KEY_PAGE_UP },	{ "6~", KEY_PAGE_DOWN },
		{ "Z", KEY_BACK_TAB }, { "P", KEY_F1 },		{ "11~", KEY_F1 },
		{ "[A", KEY_F1 },      { "3~", KEY_BACKSPACE }, { "M", KEY_ENTER },
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (str_equal(keys[i].sequence, sequence))
			return keys[i].key;
	}
	return KEY_NONE;
}

static int read_after_escape(void)
{
	int byte = tty__read(SEQUENCE_GAP_MS);
	char sequence[16] = { 0 };

	if (byte != '[' && byte != 'O') {
		tty__unread(byte);
		return KEY_ESCAPE;
	}
	for (size_t length = 0; length + 1 < sizeof(sequence); length++) {
		byte = tty__read(SEQUENCE_GAP_MS);
		if (byte < 0) {
			tty__unread(byte);
			break;
		}
		sequence[length] = (char)byte;
		if (byte >= '@' && byte != '[')
			break;
	}
	return key_of_sequence(sequence);
}

static void stop_until_continued(void)
{
	SLtt_set_cursor_visibility(1);
	SLsmg_suspend_smg();
	tty__stop();
	SLsmg_resume_smg();
}

static int take_new_size(void)
{
	SLtt_get_screen_size();
	SLsmg_reinit_smg();
	SLtt_set_cursor_visibility(0);
	return KEY_RESIZE;
}

static int read_one_key(int timeout_ms)
{
	int byte = tty__read(timeout_ms);

	switch (byte) {
	case TTY_TIMEOUT:
		return KEY_NONE;
	case TTY_GONE:
		return KEY_QUIT;
	case TTY_STOP:
		stop_until_continued();
		return take_new_size();
	case TTY_RESIZED:
	case '\f':
		return take_new_size();
	case KEY_ESCAPE:
		return read_after_escape();
	case '\n':
		return KEY_ENTER;
	case '\b':
		return KEY_BACKSPACE;
	default:
		return byte;
	}
}

void terminal__while_waiting(void (*callback)(void *context), void *context)
{
	terminal.while_waiting = callback;
	terminal.waiting_context = context;
}

int terminal__read_key(int timeout_ms)
{
	u64 start = monotonic_ns();
	int left = timeout_ms, key;

	refresh_screen();
	for (;;) {
		bool takes_turns = terminal.while_waiting && (left < 0 || left > WAITING_PERIOD_MS);

		key = read_one_key(takes_turns ? WAITING_PERIOD_MS : left);
		if (terminal.while_waiting)
			terminal.while_waiting(terminal.waiting_context);
		if (timeout_ms >= 0)
			left = timeout_ms - (int)((monotonic_ns() - start) / NSEC_PER_MSEC);
		if (key != KEY_NONE || (timeout_ms >= 0 && left <= 0))
			return key;
	}
}
