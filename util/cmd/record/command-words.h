/* What a command may run, as far as its text and that of its scripts tell. */
#pragma once

#include "base/vec.h"

/*
 * Appends the words of the command, of the shell scripts that those name, and so on. make brings
 * the Makefile's, npm those of package.json's scripts, and any other script its first line's.
 */
void command_words__gather(char *const *command, str_vec *words);
