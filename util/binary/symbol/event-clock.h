/*
 * The clock that stamps events unless a recording asks for another. No system call reads it, and it
 * drifts from CLOCK_MONOTONIC.
 */
#pragma once

#include <time.h>

#include "base/strbuf.h"

/* One moment on two clocks, in nanoseconds. */
struct clock_pair {
	u64 event_time;
	u64 other_time;
};

/* As text, a line for each. */
void clock_pairs__format(struct clock_pair first, struct clock_pair last, struct strbuf *out);
bool clock_pairs__parse(const char *text, struct clock_pair *first, struct clock_pair *last);

/* Returns false if this process may not open events. */
bool event_clock__compare(clockid_t other, struct clock_pair *pair);
/* The latest that the other clock can have shown at an earlier time of the events', or 0. */
u64 clock_pair__latest_at(struct clock_pair now, u64 event_time);
