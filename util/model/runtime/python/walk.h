/* A thread's Python frames at one moment, as a BPF program, the helper or the recorder read them.
 */
#pragma once

#include "model/runtime/python/layout.h"

/* A BPF program's scratch space is at most 32 KiB. */
#define PYTHON_WALK_ROOM 31744
#define MOST_PYTHON_NAME_BYTES 256
#define MOST_PYTHON_PATH_BYTES 1024
#define MOST_PYTHON_TABLE_BYTES 8192

enum python_item_kind {
	PYTHON_FRAME,
	/*
	 * The frames since the last of these are run by one call of the evaluator. The address lies
	 * in that call's frame on the C stack; it is 0 in 3.9.
	 */
	PYTHON_CALL,
	PYTHON_CODE,	/* a struct python_code follows */
	PYTHON_RESTART, /* the frames so far are void */
};

struct python_item {
	u64 address;	 /* of a code object */
	u32 fingerprint; /* which tells it from others that have had the address */
	u32 instruction; /* in bytes */
	u32 kind;
	u32 size; /* of what follows */
};

struct python_string {
	u16 size; /* in bytes */
	u16 width;
};

/* Its name, its path and the start of its table of lines follow. */
struct python_code {
	u64 table_address;
	u32 table_size, whole_table_size;
	s32 first_line;
	struct python_string name, path;
	u32 nameless_fingerprint; /* what its frames have while the name cannot be read */
};

#define LARGEST_PYTHON_CODE                                                             \
	(sizeof(struct python_code) + MOST_PYTHON_NAME_BYTES + MOST_PYTHON_PATH_BYTES + \
	 MOST_PYTHON_TABLE_BYTES)

enum python_walk_end {
	PYTHON_WALK_WHOLE,
	PYTHON_WALK_TOO_DEEP,
	PYTHON_WALK_FAILED,
};

/* Only its start travels: what is before the items, and those that are used. */
struct python_walk {
	struct python_process process;
	u64 sample_time; /* 0 if it is for the thread's next sample */
	u32 used;
	u8 end;

	/* Private. */
	bool is_between_calls, may_restart;
	u16 steps;
	u64 interpreter, thread, frame, call;
	u64 landmark; /* a frame that was passed */

	u8 items[PYTHON_WALK_ROOM] __attribute__((aligned(8)));
};

#define PYTHON_WALK_HEADER_SIZE offsetof(struct python_walk, items)
