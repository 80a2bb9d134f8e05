/* The recorder's own reading of a Python process. That is safe for code, and for blocked threads.
 */
#pragma once

#include "base/strbuf.h"
#include "model/runtime/python/walk.h"

/* Fills in @walk, whose process is set. Returns false if the thread cannot be read. */
bool python_walk__read_thread(struct python_walk *walk, s32 tid);
/*
 * Replaces @description with a struct python_code and what follows it, with its whole table.
 * Returns false if that code object is gone.
 */
bool python_process__read_code(const struct python_process *process, s32 pid,
			       const struct python_item *frame, struct strbuf *description);
