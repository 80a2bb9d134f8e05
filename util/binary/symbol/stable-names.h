/* Names without the parts that change from one build to the next. Results are to be freed. */
#pragma once

#include "binary/symbol/dso.h"

/* Without the suffixes of clones, such as .isra.0, Go's .abi0, Rust's hash and JavaScript's
 * positions. */
char *stable_function_name(const char *name);
/* Without versions, hashes and the process id of JIT code. */
char *stable_binary_name(const char *name);
/* What pairs a function, or a binary, with its like in another recording. */
char *symbol__stable_name(const struct symbol *symbol);
/* For a store of one recording: versions that ran side by side stay apart. The DSO owns it. */
const char *dso__stable_name(struct dso *dso);
