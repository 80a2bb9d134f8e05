/* --runtimes: the runtimes that the recorder acts on, to get the names of a program's functions. */
#pragma once

#include "cli/options.h"

enum runtime_id {
	RUNTIME_JAVA,
	RUNTIME_NODE,
	RUNTIME_PYTHON,
	NR_RUNTIMES
};

/* All zeroes chooses every one. */
struct runtime_choice {
	u32 left_out; /* a bit for each */
};

static inline bool runtime_choice__has(struct runtime_choice choice, enum runtime_id runtime)
{
	return !(choice.left_out >> runtime & 1);
}

bool runtime_choice__has_named(struct runtime_choice choice, const char *name);
struct error *option_runtimes(void *choice, const char *argument);

// clang-format off
#define OPTION_RUNTIMES(choice) \
	OPT_CALLBACK(0, "runtimes", OPTION_TARGET(struct runtime_choice, choice), "name,...|all|none", \
		     "the runtimes, such as python, java or node, to get function names from (default: all)", option_runtimes)
// clang-format on
