/* Which runtimes the surveyed stacks run in, and what their users lack. */
#pragma once

#include "model/stacks/survey.h"

/* How many stacks of each language's processes have a frame in its runtime, and in JIT code. */
struct language_use {
	size_t in_runtime[NR_LANGUAGES], in_jit_code[NR_LANGUAGES];
	size_t all;
};

struct language_use survey__language_use(const struct survey *survey);
/* A program that loads a runtime and does not run it, as a debugger may, counts as native. */
enum language language_use__of(const struct language_use *use,
			       const struct surveyed_sample *sample);
/* Says how to see a program's own functions, where its stacks have only the interpreter's. */
void language_use__warn(const struct language_use *use);
/* For whoever has told the user the very reason. It holds for the rest of the command. */
void language__skip_advice(enum language language);
