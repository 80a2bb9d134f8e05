/* Threads that fell asleep before we could see them switch out, found through /proc. */
#pragma once

#include <time.h>

#include "event/evsel.h"

/*
 * Appends a user-mode sample of @switches for each thread of the process that is not runnable, or
 * for @tid alone unless that is 0. Of its registers only the stack and instruction pointers are
 * known, and the others are 0.
 */
void sleepers__add(const struct evsel *switches, int pid, int tid, struct strbuf *records);
/* The time on the event's clock, as the kernel would put it in a record. */
u64 evsel__now(const struct evsel *evsel);
