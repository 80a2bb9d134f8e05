/* The commands that an experiment runs without measuring them, and how any command failed. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"

#define SHELL_ARGUMENTS(command)                         \
	{                                                \
		"/bin/sh", "-c", (char *)(command), NULL \
	}

/* The signal that has told us to stop, or 0. Whatever it cut short has failed with interrupted().
 */
extern int stop_signal;

/* Also takes one that has come since, and was held back. */
bool is_stopped(void);
struct error *interrupted(void);
/* NULL for a success. */
struct error *check_exit(const char *command, int wait_status);
/* With nothing on its input. @name is for messages. */
struct error *run_to_end(const char *name, char *const *argv, int output, int errors) __must_check;
/* The reason for a failure is usually among the last things said. Appends them as "| TEXT" lines.
 */
void add_end_of_output(struct strbuf *lines, int fd);
void show_lines(const struct strbuf *lines);
void remove_tree(const char *path);
