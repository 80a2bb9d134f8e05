/* For a command whose options are mixed with those of another that it runs. */
#pragma once

#include "cli/command.h"
#include "cli/options.h"

/*
 * Like options_parse(), for the options of @line and requests for help alone. It stops where a
 * program for @other starts, or at a "--", which it drops. @left gets the other words, uncopied,
 * and then NULL.
 */
bool options_parse_own(const struct command_line *line, const struct command *other, char **argv,
		       str_vec *left, int *status);
