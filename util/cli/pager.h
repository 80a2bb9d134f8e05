/* Standard output for a person: paged and in colour on a terminal, and plain elsewhere. */
#pragma once

#include "base/output.h"
#include "cli/options.h"

struct screen {
	struct output out;
	int pager_pid; /* or 0 */
};

/* @color is what the user chose, if anything. */
void screen__open(struct screen *screen, enum tristate color);
/* Flushes, and waits for the user to leave the pager. */
struct error *screen__close(struct screen *screen) __must_check;

/* An option callback for "always", "never" or "auto", whose target is an enum tristate. */
struct error *option_color(void *color, const char *argument);
