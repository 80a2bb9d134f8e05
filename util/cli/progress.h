/* A progress bar on stderr. It appears only on a terminal, and only after a second of work. */
#pragma once

#include "base/compiler.h"

struct progress {
	const char *title;
	u64 total;	  /* in bytes; 0 when it is not known */
	u64 next_draw_ns; /* 0 when the bar is off */
	bool drawn;
};

void progress__start(struct progress *progress, const char *title, u64 total);
/* Reads the clock, so call it between batches of work. */
void progress__update(struct progress *progress, u64 done);
/* Erases the bar. */
void progress__finish(struct progress *progress);
