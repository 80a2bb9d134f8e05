/* Names without the parts that change from one build to the next. Results are to be freed. */
#pragma once

/* Without the suffixes of compilers' clones, such as .isra.0, and without Rust's hash. */
char *stable_function_name(const char *name);
/* Without versions, hashes and the process id of JIT code. */
char *stable_binary_name(const char *name);
