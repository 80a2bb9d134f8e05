/* script -s: a recording's samples and switches as calls of a Python script's handlers. */
#pragma once

#include "output/text/script-printer.h"

/*
 * Runs an open session. @words are the script and its arguments, and then NULL. Reports any error,
 * and returns the exit status.
 */
int python_script__run(struct session *session, const struct script_options *options,
		       char *const *words);
