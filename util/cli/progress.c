#include "cli/progress.h"

#include "base/clock.h"
#include "base/file.h"

#define FIRST_DRAW_NS NSEC_PER_SEC
#define REDRAW_NS (100 * NSEC_PER_MSEC)
#define BAR_WIDTH 30
#define ERASE_LINE "\r\033[K"

void progress__start(struct progress *progress, const char *title, u64 total)
{
	*progress = (struct progress){ .title = title, .total = total };
	if (isatty(STDERR_FILENO))
		progress->next_draw_ns = monotonic_ns() + FIRST_DRAW_NS;
}

void progress__update(struct progress *progress, u64 done)
{
	STRBUF(line);

	if (!progress->next_draw_ns || monotonic_ns() < progress->next_draw_ns)
		return;
	strbuf__addf(&line, ERASE_LINE "%s ", progress->title);
	if (progress->total) {
		double share = (double)MIN(done, progress->total) / (double)progress->total;
		size_t filled = (size_t)(share * BAR_WIDTH);

		strbuf__add_char(&line, '[');
		strbuf__fill(&line, '#', filled);
		strbuf__fill(&line, '.', BAR_WIDTH - filled);
		strbuf__addf(&line, "] %3.0f%%\r", share * 100);
	} else {
		strbuf__addf(&line, "%llu MB\r", done >> 20);
	}
	(void)write_all(STDERR_FILENO, line.data, line.len);
	progress->drawn = true;
	progress->next_draw_ns = monotonic_ns() + REDRAW_NS;
}

void progress__finish(struct progress *progress)
{
	if (progress->drawn)
		(void)write_all(STDERR_FILENO, ERASE_LINE, strlen(ERASE_LINE));
	*progress = (struct progress){ 0 };
}
