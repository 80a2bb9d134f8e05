/* The agent names a piece by its start, in nanoseconds since the epoch. */
#pragma once

#include "base/clock.h"

#define LONGEST_PIECE_NAME 40
#define PIECE_NAME_STEP_NS (10 * NSEC_PER_MSEC)

void piece_name__format(u64 time, char name[LONGEST_PIECE_NAME]);
/* Returns 0 unless it is a name that the agent would give. */
u64 piece_name__time(const char *name);
