/*
 * Which programs the helper can be preloaded into. The recorder and the helper both ask. That may
 * be in the child of a vfork, so nothing here allocates.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* The kernel reads no more of a script. */
#define FIRST_LINE_SIZE 256

/* Whether they name a sanitizer's library that fails, or misses leaks, unless it is the first. */
bool bytes_name_sanitizer(const char *bytes, size_t size);
/* Finds what execvp() would run. */
bool program__find(const char *name, char path[PATH_MAX]);
/* Gives what follows the #! of a script, from the interpreter to the end of the line. */
bool script__read_first_line(const char *path, char line[FIRST_LINE_SIZE]);
/* Whether the program, or a script's interpreter, starts as usual with the helper. */
bool program__bears_helper(const char *path);
