/* The events that perf measures itself. */
#pragma once

#include "cmd/stat/snapshot.h"

/* Its reading for a stretch of counting, or all zeroes if there is none. */
struct timed_count tool_event__read(enum tool_event tool, const struct run_times *times,
				    const struct target *target);
