/* "perf top --stdio": a live profile as screens of text. */
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "capture/signals.h"
#include "cmd/top/heading.h"
#include "cmd/top/keyboard.h"
#include "output/browser/terminal.h"
#include "output/text/report-text.h"

#define CLEAR_SCREEN "\033[H\033[2J"
#define ENTRIES_WITHOUT_TERMINAL 20
#define RULE_WITHOUT_TERMINAL 79
#define NO_LIMIT SIZE_MAX

struct printer {
	struct live *live;
	struct keyboard keyboard;
	struct signal_watch signals;
	struct output out;
	bool on_terminal;
	u32 refreshes;
};

/* report's printer writes to a descriptor, and its lines have yet to be cut to the screen. */
static struct error *format_rows(const struct printer *printer, struct hists *hists, size_t entries,
				 struct strbuf *text)
{
	struct report_style style = { .quiet = true,
				      .percent_limit = printer->live->options->percent_limit };
	autoclose int fd = memfd_create("perf-top", MFD_CLOEXEC);
	struct output out = { .fd = fd, .color = printer->out.color };
	int code;

	if (fd < 0)
		return error__system(errno, "cannot format the rows");
	/* A hierarchy's upper levels are sums of all the rows. */
	vec_for_each(table, &hists->tables) {
		if (!hists->options->columns.hierarchy)
			table->rows.len = MIN(table->rows.len, entries);
	}
	report_text__print(&out, hists, &style);
	TRY(output__finish(&out));
	code = lseek(fd, 0, SEEK_SET) ? errno : file_read_fd(fd, text);
	if (code)
		return error__system(code, "cannot format the rows");
	if (str_ends_with(strbuf__str(text), "\n\n"))
		strbuf__set_len(text, text->len - 2);
	return NULL;
}

/* Colours take no room, and are kept to the end so that none stays on. */
static void add_cut_line(struct strbuf *out, const char *line, size_t length, size_t columns)
{
	size_t used = 0;

	for (size_t i = 0, size; i < length; i += size) {
		char character[8] = { 0 };

		if (line[i] == '\033') {
			size = MIN(strcspn(line + i, "m") + 1, length - i);
		} else {
			size = MAX(utf8_char_length(line + i, length - i), 1);
			used += size == 1 ? 1 :
					    (size_t)terminal__text_width(
						    memcpy(character, line + i, size));
		}
		if (used <= columns || line[i] == '\033')
			strbuf__add(out, line + i, size);
	}
	strbuf__add_char(out, '\n');
}

static struct error *draw(struct printer *printer)
{
	struct live *live = printer->live;
	struct strbuf *screen = &printer->out.text;
	size_t entries = live->options->entries, lines = NO_LIMIT, columns = NO_LIMIT;
	struct winsize window;
	struct hists *hists;
	STRBUF(heading);
	STRBUF(rows);

	TRY(live__build(live, &live->options->hist, printer->keyboard.shown, &hists));
	heading__add_line(&heading, live, printer->keyboard.shown);
	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col && window.ws_row) {
		/* The heading may wrap; then come the rule, a blank line and at last the cursor. */
		size_t taken = (heading.len + window.ws_col - 1) / window.ws_col + 3;

		columns = window.ws_col - 1U;
		if (!entries)
			entries = lines = MAX(window.ws_row, taken + 1) - taken;
	}
	entries = entries ? entries : ENTRIES_WITHOUT_TERMINAL;
	if (hists->options->columns.hierarchy)
		lines = entries;
	TRY(format_rows(printer, hists, entries, &rows));

	strbuf__addf(screen, CLEAR_SCREEN "\n%s\n", heading.data);
	strbuf__fill(screen, '-', columns == NO_LIMIT ? RULE_WITHOUT_TERMINAL : columns);
	strbuf__add_str(screen, "\n\n");
	for (const char *line = strbuf__str(&rows); *line && lines; lines--) {
		size_t length = strcspn(line, "\n");

		add_cut_line(screen, line, length, columns);
		line += length + (line[length] != '\0');
	}
	keyboard__reclaim(&printer->keyboard);
	return NULL;
}

static u64 time_to_refresh(const struct printer *printer)
{
	const struct top_options *options = printer->live->options;
	u64 length = options->delay_ns;

	if (!printer->refreshes && printer->on_terminal && !options->iterations)
		length = MIN(length, FIRST_INTERVAL_NS);
	return length - MIN(live__interval_age(printer->live), length);
}

static struct error *keep_drawing(struct printer *printer, int *stop_signal)
{
	struct live *live = printer->live;
	struct keyboard *keyboard = &printer->keyboard;
	u32 iterations = live->options->iterations;

	while (!keyboard->quit && !printer->out.error_code && !live->ended &&
	       (!iterations || printer->refreshes < iterations)) {
		struct pollfd watched[] = { { .fd = printer->signals.fd, .events = POLLIN },
					    { .fd = keyboard->fd, .events = POLLIN } };
		u64 wait_ms = (time_to_refresh(printer) + NSEC_PER_MSEC - 1) / NSEC_PER_MSEC;
		bool is_stale;
		int signal_number;

		poll(watched, ARRAY_SIZE(watched), (int)MIN(wait_ms, LIVE_POLL_MS));
		signal_number = watched[0].revents ? signal_watch__next(&printer->signals) : 0;
		if (signal_number && signal_number != SIGCHLD) {
			*stop_signal = signal_number;
			break;
		}
		is_stale = watched[1].revents && keyboard__read(keyboard, &printer->out.text);
		live__poll(live);
		if (live->ended || !time_to_refresh(printer)) {
			live__end_interval(live);
			printer->refreshes++;
			is_stale |= live->ended || !keyboard__is_asking(keyboard);
		}
		if (is_stale)
			TRY(draw(printer));
		output__flush(&printer->out);
	}
	return NULL;
}

struct error *top__print(struct live *live, int *stop_signal)
{
	struct printer printer = { .live = live,
				   .out.fd = STDOUT_FILENO,
				   .on_terminal = isatty(STDOUT_FILENO) };
	struct error *error;
	struct hists *hists;

	/* Mistakes in the sort keys show at once. */
	TRY(live__build(live, &live->options->hist, NULL, &hists));
	TRY(signal_watch__open(&printer.signals));
	printer.out.color = terminal__is_usable() && !env_value("NO_COLOR");
	keyboard__open(&printer.keyboard, live);
	error = keep_drawing(&printer, stop_signal);
	keyboard__close(&printer.keyboard);
	signal_watch__close(&printer.signals);
	if (live->ended)
		log_status("[ perf top: all that was watched has exited ]");
	return error__first(error, output__finish(&printer.out));
}
