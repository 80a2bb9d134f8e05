/*
 * Lua functions have no names, and the name at a call is wrong after a tail call. This takes the
 * one that the source gives at the definition. Safe in a signal handler.
 */
#pragma once

#include <limits.h>

#include "in-process/lua/vm.h"

#define LONGEST_FUNCTION_NAME 128

/* The working folder when profiling started. A chunk's name may be relative to this one too. */
struct first_folder {
	size_t length; /* with its slash; 0 if it is not known */
	char path[PATH_MAX];
};

void first_folder__init(struct first_folder *folder);
/* Returns false for an anonymous function, and if the source is missing, ambiguous or changed. */
bool find_function_name(struct first_folder *folder, const struct peek *peek,
			const struct vm_proto *proto, const char *chunk_name,
			char name[LONGEST_FUNCTION_NAME]);
