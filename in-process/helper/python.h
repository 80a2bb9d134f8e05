/* The calling thread's Python frames. */
#pragma once

#include "model/runtime/python/walk.h"

/* Returns whether this program is a Python that we can read. */
bool python__find(void);
bool python__is_found(void);
void python__note_fork(void);
/* Safe in a signal handler. Returns how much of @walk it has filled in, which may be nothing. */
size_t python__walk(struct python_walk *walk);
