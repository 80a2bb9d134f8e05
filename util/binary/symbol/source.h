/*
 * Source lines and inlined calls from a DSO's DWARF, read a unit at a time, or else from Go's own
 * table. One thread owns it.
 */
#pragma once

#include "binary/symbol/dso.h"

struct source_index;

/* The strings live as long as the index. */
struct source_frame {
	const char *function; /* the linker's name for an inlined one; NULL for the outermost */
	const char *file;     /* or NULL */
	u32 line;
};

typedef VEC(struct source_frame) source_frames;

/* Loads the DSO, which must outlive the index. Returns NULL if it has no debug information. */
struct source_index *source_index__open(struct dso *dso);
void source_index__close(struct source_index *index);

/*
 * Fills @frames for a link-time address, innermost first: each inlined function, and then the real
 * one, with the line that it is at. Without @with_inlines there is only the innermost line.
 */
void source_index__find(struct source_index *index, u64 address, bool with_inlines,
			source_frames *frames);
/* Where the compiler ran for the code at a link-time address, the base of its paths; or NULL. */
const char *source_index__folder(struct source_index *index, u64 address);
