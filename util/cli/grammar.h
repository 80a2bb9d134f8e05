/* What may follow a command's name, as the command itself describes it. */
#pragma once

#include "cli/command.h"
#include "cli/options.h"

/* All zeroes is an empty grammar. */
struct grammar {
	VEC(struct option) options; /* their targets are gone */
	str_vec keywords;   /* the operands that its usage spells out, such as subcommands */
	bool takes_program; /* a program and its arguments can end the line */
	bool stop_at_operand;
	char *passes_options_to; /* the command that takes its other options, or NULL */
};

/* Adds what a command line allows. It serves as an options_listener too. */
void grammar__take(void *grammar, const struct command_line *line);
/* Asks the command, or the parser of the words after @subcommand. False if none answers. */
bool grammar__ask(struct grammar *grammar, const struct command *command, const char *subcommand);
/* Adds the options of @command that its own do not hide. */
void grammar__inherit(struct grammar *grammar, const struct command *command);
/* These return NULL for an unknown option. A long name may be shortened while it is unique. */
const struct option *grammar__short_option(const struct grammar *grammar, char letter);
const struct option *grammar__long_option(const struct grammar *grammar, const char *name,
					  size_t length);
/* The option in a word that takes a value, or NULL. @value is set if that is in the word too. */
const struct option *grammar__option_with_value(const struct grammar *grammar, const char *word,
						const char **value);
/* The option in a word whose value is the next word, or NULL. */
const struct option *grammar__awaited_option(const struct grammar *grammar, const char *word);
void grammar__free(struct grammar *grammar);
