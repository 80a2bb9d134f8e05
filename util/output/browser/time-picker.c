#include "output/browser/time-picker.h"

#include "base/text.h"
#include "model/profile/profile.h"
#include "model/session/session.h"
#include "output/browser/terminal.h"

#define MOST_CHART_ROWS 12
#define COLUMNS_IN_A_JUMP 10
#define EIGHTHS 8

struct time_picker {
	struct tool tool;
	u64_vec times;	       /* of the samples that are not waits */
	struct time_span span; /* of all */
	u64 column_time;
	u64_vec counts; /* by column */
	size_t cursor, mark;
	bool has_mark;
};

static void take_sample(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct time_picker *picker = container_of(tool, struct time_picker, tool);
	u64 time = event->sample.time;

	time_span__widen(&picker->span, (struct time_span){ session_event__start(event), time });
	if (time && event->state == STATE_RUNNING)
		vec_push(&picker->times, time);
}

static void count_columns(struct time_picker *picker)
{
	u64 length = picker->span.last - picker->span.first;

	picker->column_time = length / (u64)MAX(terminal__columns(), 1) + 1;
	picker->counts.len = 0;
	vec_extend_to(&picker->counts, length / picker->column_time + 1, 0);
	vec_for_each(time, &picker->times)
		picker->counts.items[(*time - picker->span.first) / picker->column_time]++;
	picker->cursor = 0;
	picker->has_mark = false;
}

/* Since the first sample; both ends are in it. */
static struct time_span marked(const struct time_picker *picker)
{
	size_t other = picker->has_mark ? picker->mark : picker->cursor;

	return (struct time_span){ MIN(picker->cursor, other) * picker->column_time,
				   (MAX(picker->cursor, other) + 1) * picker->column_time - 1 };
}

static void draw_chart(const struct time_picker *picker, int rows)
{
	static const char *const blocks[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	static const char *const letters[] = { " ", ".", ".", ":", ":", ":", "#", "#", "#" };
	const char *const *cells = terminal__is_utf8() ? blocks : letters;
	struct time_span range = marked(picker);
	u64 most = 1;

	vec_for_each(count, &picker->counts)
		most = MAX(most, *count);
	for (int row = 0; row <= rows; row++) {
		terminal__start_line(2 + row, STYLE_PLAIN, 0);
		for (size_t i = 0; i < picker->counts.len; i++) {
			u64 time = i * picker->column_time;
			u64 height =
				(picker->counts.items[i] * EIGHTHS * (u64)rows + most - 1) / most;
			u64 below = (u64)(rows - 1 - row) * EIGHTHS;
			bool is_marked = time >= range.first && time <= range.last;

			terminal__write(is_marked ? STYLE_HOT : STYLE_PLAIN,
					row == rows ?
						(is_marked ? "^" : "-") :
						cells[MIN(height - MIN(below, height), EIGHTHS)]);
		}
	}
}

static void draw(const struct time_picker *picker)
{
	int rows = MAX(MIN(terminal__rows() - 5, MOST_CHART_ROWS), 1);
	struct time_span range = marked(picker);

	terminal__clear();
	terminal__line(0, STYLE_BAR, "Samples over time");
	draw_chart(picker, rows);
	terminal__start_line(3 + rows, STYLE_PLAIN, 0);
	terminal__writef(STYLE_PLAIN, "%.3f s to %.3f s of %.3f s",
			 (double)range.first / NSEC_PER_SEC, (double)range.last / NSEC_PER_SEC,
			 (double)(picker->span.last - picker->span.first) / NSEC_PER_SEC);
	terminal__line(
		terminal__rows() - 1, STYLE_BAR,
		"Arrows: move  Space: mark one end  Enter: select  a: all  t: type  Esc: back");
}

static void move(struct time_picker *picker, int key)
{
	size_t step = key == KEY_HOME || key == KEY_END		 ? picker->counts.len :
		      key == KEY_PAGE_UP || key == KEY_PAGE_DOWN ? COLUMNS_IN_A_JUMP :
								   1;

	if (key == KEY_LEFT || key == KEY_PAGE_UP || key == KEY_HOME)
		picker->cursor -= MIN(step, picker->cursor);
	else if (key == KEY_RIGHT || key == KEY_PAGE_DOWN || key == KEY_END)
		picker->cursor = MIN(picker->cursor + step, picker->counts.len - 1);
}

static char *range_text(const struct time_picker *picker)
{
	u64 first = picker->span.first + marked(picker).first;
	u64 last = picker->span.first + marked(picker).last;

	return xasprintf("%llu.%09llu,%llu.%09llu", first / NSEC_PER_SEC, first % NSEC_PER_SEC,
			 last / NSEC_PER_SEC, last % NSEC_PER_SEC);
}

static char *converse(struct time_picker *picker)
{
	count_columns(picker);
	for (;;) {
		STRBUF(typed);
		int key;

		draw(picker);
		key = terminal__read_key(-1);
		if (key == KEY_ESCAPE || key == KEY_QUIT || key == 'q')
			return NULL;
		if (key == KEY_ENTER)
			return range_text(picker);
		if (key == 'a' || (key == 't' && terminal__prompt("As for --time: ", &typed)))
			return xstrdup(text_skip_space(strbuf__str(&typed)));
		if (key == ' ') {
			picker->has_mark = !picker->has_mark;
			picker->mark = picker->cursor;
		} else if (key == KEY_RESIZE) {
			count_columns(picker);
		} else {
			move(picker, key);
		}
	}
}

struct error *time_picker__run(const struct session_options *options, const char *path,
			       char **range)
{
	struct time_picker picker = { .tool = { .sample = take_sample, .hide_progress = true } };
	struct session_options all_time = *options;
	struct session session = { 0 };
	struct error *error;

	all_time.time = NULL;
	terminal__show_progress("Working...");
	error = session__open(&session, &all_time, path) ?: session__run(&session, &picker.tool);
	session__close(&session);
	if (!error && !picker.span.last)
		error = error__new("the samples have no times");
	*range = error ? NULL : converse(&picker);
	vec_free(&picker.times);
	vec_free(&picker.counts);
	return error;
}
