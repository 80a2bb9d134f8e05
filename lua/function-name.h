/*
 * Lua functions have no names, and the name at a call is wrong after a tail call. This takes the
 * one that the source gives at the definition. Safe in a signal handler.
 */
#pragma once

#include "lua/vm.h"

#define LONGEST_FUNCTION_NAME 128

/* Returns false for an anonymous function, and if the source is missing, ambiguous or changed. */
bool find_function_name(const struct peek *peek, const struct vm_proto *proto,
			const char *chunk_name, char name[LONGEST_FUNCTION_NAME]);
