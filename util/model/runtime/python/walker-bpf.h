/* What the BPF program and its loader share. */
#pragma once

#include "base/integers.h"

/*
 * Names a run of a program by where the kernel put it. Its forks have the same key, so they have
 * frames from their first sample on, and no pid namespace gets in the way.
 */
struct program_key {
	u64 start_of_code, start_of_stack;
};

#define MOST_PYTHON_PROGRAMS 16384
