/* Sparing a growing heap its page faults, which are otherwise the greatest cost of a report. */
#pragma once

#include "base/compiler.h"

/* Puts the next 31 MiB of smaller objects on huge pages. It costs up to 2 MiB unused. */
void heap__expect_growth(void);

/*
 * Where huge pages do not pay, a thread faults the heap in ahead of its use, which costs up to 8
 * MiB unused. It polls, so end it before waiting for input. NULL if it is not needed, and then
 * there is nothing to end.
 */
struct prefaulter *prefaulter__start(void);
void prefaulter__end(struct prefaulter *prefaulter);
