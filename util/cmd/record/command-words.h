/* What a command may run, as far as its text and that of its scripts tell. */
#pragma once

#include "base/vec.h"

/* Also those within the text that a shell is given. @command may be NULL. */
void command_words__add_typed(char *const *command, str_vec *words);
/*
 * Appends the words of the command, of the shell scripts that those name, and so on. make brings
 * the Makefile's, npm those of package.json's scripts, and any other script its first line's.
 */
void command_words__gather(char *const *command, str_vec *words);

/* Appends the words of the first line, if that names an interpreter. */
void script__add_interpreter(const char *path, const char *separators, str_vec *words);
bool is_shell_script(const char *path);
/* Appends the words after a shell script's "exec", which tell what the script becomes. */
void script__add_successors(const char *path, str_vec *words);
