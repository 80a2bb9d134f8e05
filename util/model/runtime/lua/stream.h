/* The syntax of a sysprof stream, as Documentation/sysprof.md gives it: one entry at a time. */
#pragma once

#include "format/abi/vm-state.h"
#include "format/data/input.h"

enum lua_frame_kind {
	LUA_FRAME_FUNCTION = 1,
	LUA_FRAME_C,
	LUA_FRAME_BUILTIN
};

struct lua_frame {
	enum lua_frame_kind kind;
	u64 address; /* of a prototype or of C code, or a built-in's id */
	u64 line;
};

enum entry_kind {
	ENTRY_PROTOTYPE,
	ENTRY_NATIVE,
	ENTRY_TRACE,
	ENTRY_END_OF_TABLE,
	ENTRY_SAMPLE
};

struct stream_entry {
	enum entry_kind kind;
	u64 offset;
	u64 address, line, trace; /* those that its kind has; a sample in a trace has all three */
	struct strbuf name;
	enum vm_state state;
	VEC(struct lua_frame) lua; /* both innermost first */
	u64_vec host;
};

/* Set @input, and leave the rest zero. */
struct sysprof_stream {
	struct input *input;
	struct stream_entry entry;
	struct error *damage; /* why it cannot be read on; owned here */
	bool is_cut;	      /* it ends at @entry.offset without its end byte */

	/* Private. */
	enum {
		STREAM_START,
		STREAM_TABLE,
		STREAM_EVENTS,
		STREAM_END
	} section;
	u64 empty_samples; /* read ahead, and still to be handed out */
};

/* Fills stream->entry. Returns false at the end, be it the proper one, a cut or damage. */
bool sysprof_stream__next(struct sysprof_stream *stream);
void sysprof_stream__free(struct sysprof_stream *stream);
