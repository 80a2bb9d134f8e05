/* The names of a loaded object's functions. Safe in a signal handler, which libelf is not. */
#pragma once

#include "in-process/lua/object.h"
#include "in-process/lua/peek.h"
#include "in-process/lua/reserve.h"

struct object_symbol {
	u64 start;	  /* at run time */
	const char *name; /* NULL for a stretch between symbols */
};

/* Also makes object->path absolute. A file that is not the one that was loaded gives no names. */
void object__load_symbols(struct object *object, const struct peek *peek, struct reserve *reserve);
struct object_symbol object__find_symbol(const struct object *object, u64 address);
