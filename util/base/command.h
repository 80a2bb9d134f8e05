/* A command of the multiplexer. builtin-NAME.c defines command_NAME, and the Makefile lists them.
 */
#pragma once

struct command {
	const char *name;
	const char *summary;
	/* argv[0] is the command's name. Returns the exit status. */
	int (*run)(int argc, char **argv);
};
