/* Finds the code that asked for a lock, in the stack of a wait for it. */
#pragma once

#include "model/session/event.h"

struct address_range {
	u64 start, end;
};

/* All zeroes is ready for use. */
struct caller_finder {
	const struct dso *kernel;	 /* that the ranges are of */
	struct address_range locking[2]; /* the sections of sleeping and of spinning locks */
};

/* Whether the frame is the kernel's own code for locking or tracing. */
bool caller_finder__is_locking(struct caller_finder *finder, const struct frame *frame);
/* Appends "function+0x1f", or nothing if it has no name. */
void frame__add_name_and_offset(const struct frame *frame, struct strbuf *out);
