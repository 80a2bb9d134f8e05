/* A command of the multiplexer. builtin-NAME.c defines command_NAME; the Makefile lists them. */
#pragma once

#include <string.h>

struct command {
	const char *name;
	const char *summary;
	/* argv[0] is the command's name. Returns the exit status. */
	int (*run)(int argc, char **argv);
};

/* @commands ends with NULL, which is also the answer for an unknown name. */
static inline const struct command *command_find(const struct command *const *commands,
						 const char *name)
{
	while (*commands && strcmp((*commands)->name, name) != 0)
		commands++;
	return *commands;
}
