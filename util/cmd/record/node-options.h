/* How node is made to write its map, and how to tell that from a user's own wish for one. */
#pragma once

#include "base/compiler.h"

/* Which of V8's files somebody other than us has asked for. */
struct wanted_v8_files {
	bool map, log;
};

/* "NODE_OPTIONS=...", to be freed. NULL if it would do harm, or if the user has chosen already. */
char *node_options__for(char *const *command);
/* For a node that descends from @command. If it is gone, the command's words alone can tell. */
struct wanted_v8_files node_options__wanted_by(int pid, char *const *command);
