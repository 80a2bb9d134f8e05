#pragma once

#include "base/compiler.h"

/* Reads back a finished recording of this many samples, and warns if its stacks are incomplete. */
void check_recorded_stacks(const char *path, u64 nr_samples, bool has_waits);
