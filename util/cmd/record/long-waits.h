/*
 * An ordinary user may not sample a switch, but sees that it happened. A blocked thread's stack
 * stands still, so this reads it through /proc. All zeroes knows no thread.
 */
#pragma once

#include "cmd/record/python-capture.h"

struct long_waits {
	VEC(struct blocked_thread) unread;
	struct hashmap unread_by_tid;
};

/* Learns who is blocked from the records that begin at @start, and appends their stacks. */
void long_waits__read(struct long_waits *waits, const struct record_options *options,
		      struct python_capture *python, struct strbuf *batch, size_t start);
void long_waits__free(struct long_waits *waits);
