#pragma once

#include <time.h>

#include "format/event/evsel.h"

/* The time that the kernel would now put in a record that uses @clock. Any thread may ask. */
u64 event_clock_now(clockid_t clock);
/* What that adds to our own reading of the clock. */
u64 event_clock_offset(clockid_t clock);

/* For an event with use_clockid. The kernel's default clock cannot be read from here. */
static inline u64 evsel__now(const struct evsel *evsel)
{
	return event_clock_now(evsel->attr.clockid);
}
