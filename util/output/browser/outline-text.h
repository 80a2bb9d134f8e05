/* What the lines of an outline look like, on the screen or in a file. */
#pragma once

#include "output/browser/outline.h"
#include "output/browser/terminal.h"

struct shown_column {
	const struct column *column;
	int width;
};

struct outline_text {
	const struct outline *outline;
	bool full_names;
	bool dsos_in_graphs;
	VEC(struct shown_column) columns;
	struct strbuf *out; /* NULL for the screen, where a line must have been started */
};

/* Chooses the columns' widths, so that the last one gets its share of @room. */
void outline_text__fit(struct outline_text *text, int room);
void outline_text__write_headings(const struct outline_text *text);
void outline_text__write_line(const struct outline_text *text, const struct outline_line *line);
/* All that is known of the line, with nothing cut or shortened. */
void outline_text__describe(const struct outline_text *text, const struct outline_line *line,
			    struct strbuf *out);

/* The frame of the row, or of the function in its tree. */
frame_id outline_line__frame(const struct hists *hists, const struct outline_line *line);
const char *frame__dso_name(const struct frame *frame, bool in_full);
