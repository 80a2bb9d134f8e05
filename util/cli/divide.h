/* For a command whose options are mixed with those of another that it runs. */
#pragma once

#include "cli/command.h"
#include "cli/options.h"

/* Each list ends with NULL. The words are not copied. */
struct divided_words {
	str_vec ours; /* starts with a name, as options_parse() expects */
	str_vec theirs;
};

/*
 * Takes the options of @line, and requests for help, out of argv[1...]. It stops where a program
 * for @other starts, or at a "--", which it drops.
 */
void divide_words(const struct command_line *line, const struct command *other, char **argv,
		  struct divided_words *words);
void divided_words__free(struct divided_words *words);
