/* "perf --complete", which the shells' scripts call. Documentation/install.md has its format. */
#pragma once

#include "cli/command.h"
#include "cli/options.h"

/*
 * Prints what the last of @words, which follow "perf" and end with NULL, could become. @global is
 * what may precede a command, and @commands ends with NULL.
 */
struct error *complete_words(const struct command_line *global,
			     const struct command *const *commands, char **words) __must_check;
