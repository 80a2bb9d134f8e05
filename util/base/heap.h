/* Sparing a growing heap its page faults, which are otherwise the greatest cost of a report. */
#pragma once

#include "base/compiler.h"

/* Puts the next 31 MiB of smaller objects on huge pages. It costs up to 2 MiB unused. */
void heap__expect_growth(void);
