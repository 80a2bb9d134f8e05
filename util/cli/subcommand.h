/* For commands that choose a subcommand, or that hand their work to another command. */
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "cli/command.h"

struct subcommand_names {
	const char *command; /* "kvm" */
	const char *known;   /* "record report"; three letters of one are enough */
};

/* Sets @index to the place of @typed, which may be NULL, among the known names. */
struct error *subcommand__find(const struct subcommand_names *names, const char *typed,
			       size_t *index) __must_check;

/* Whether the word, which may be NULL, asks about options, so that nothing else may be done. */
bool word_asks_for_help(const char *word);
/* Appends --NAME=VALUE, unless either is NULL. */
void words__add_option(str_vec *words, const char *name, const char *value);
/* Appends --NAME so many times. */
void words__add_flag(str_vec *words, const char *name, int times);
/* Runs the command on @words and then @rest, which ends with NULL. Returns its exit status. */
int command__run_with(const struct command *command, const str_vec *words, char **rest);
