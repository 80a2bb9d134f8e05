/* One function's annotation as a screen: which lines show, where the cursor is, and the drawing. */
#pragma once

#include "analysis/annotate/jump-arrows.h"
#include "output/browser/terminal.h"

struct annotation_screen {
	struct annotation annotation;
	struct jump_arrows arrows;
	u32_vec shown; /* lines of the annotation */
	struct scroller scroller;
	int scrolled_columns;
	bool show_offsets, hide_line_numbers;
	struct strbuf message; /* in place of the hints, until the next key */
};

/* Takes over the annotation, in place of the one before, and goes to its hottest instruction. */
void annotation_screen__set(struct annotation_screen *screen, const struct annotation *annotation);
void annotation_screen__free(struct annotation_screen *screen);

/* The line of the annotation that the cursor is on. */
u32 annotation_screen__line(const struct annotation_screen *screen);
/* Follows the options in which lines show, and centres on this one or the next that shows. */
void annotation_screen__go_to(struct annotation_screen *screen, u32 line);
/* Of the listing, in rows. */
int annotation_screen__height(const struct annotation_screen *screen);
void annotation_screen__draw(struct annotation_screen *screen);
