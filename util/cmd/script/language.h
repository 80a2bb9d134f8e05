/* What the arguments of -s and -g name. Python is the one language. */
#pragma once

#include "base/error.h"

/* Option callbacks, whose target is a const char * for the file. */
/* For "FILE.py" or "python:FILE". With "lang" the file is LIST_OF_LANGUAGES. */
struct error *option_script_file(void *path, const char *argument);
/* For "python" or "FILE.py". */
struct error *option_starter_file(void *path, const char *argument);

#define LIST_OF_LANGUAGES "lang"
#define LANGUAGES_TEXT                                                                       \
	"\nScripting language extensions (used in perf script -s [spec:]script.[spec]):\n\n" \
	"  Python                                     [Python]\n"                            \
	"  py                                         [Python]\n\n"

/* Finds a script in the working folder, or else among those installed below $PERF_EXEC_PATH. */
struct error *script_file__find(const char *typed, char **path) __must_check;
