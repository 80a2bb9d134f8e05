/* Where a 64-bit CPython keeps what a walk of its frames needs. */
#pragma once

#include "base/integers.h"

#define OLDEST_PYTHON 9
#define NEWEST_PYTHON 14
/* So much of the start of _PyRuntime holds its table of offsets, from 3.13 on. */
#define PYTHON_OFFSET_TABLE_SIZE 656

/* Each member is an offset in the structure that its name begins with. */
struct python_layout {
	u16 minor_version;
	u16 runtime_interpreters;
	u16 interpreter_next, interpreter_threads;
	u16 thread_next, thread_id;
	u16 thread_frame; /* 0 where the innermost call has it */
	/* From 3.10 to 3.12 each call of the evaluator has a record on the C stack; else 0. */
	u16 thread_call, call_previous, call_frame;
	u16 frame_previous, frame_code, frame_instruction;
	u16 frame_kind;		/* is_entry in 3.11, and then the owner */
	u16 frame_copy_of_code; /* without the GIL each thread has its own bytecode; else 0 */
	u16 code_copies;
	u16 code_name, code_path, code_first_line, code_line_table, code_instructions;
	u16 object_type, object_size;
	u16 bytes_data;
	u16 string_length, string_state, string_header_size;
	u16 string_kind_shift; /* in its state */
};

/* It is enough to read a process's frames with. */
struct python_process {
	u64 runtime;   /* the address of _PyRuntime */
	u64 code_type; /* of PyCode_Type */
	struct python_layout layout;
};

/* What a binary defines, by address; 0 for what it does not. */
struct python_symbols {
	u64 (*find)(struct python_symbols *symbols, const char *name);
	/* Its bytes at such an address, or NULL. */
	const void *(*bytes)(struct python_symbols *symbols, u64 address, size_t size);
};

enum python_verdict {
	PYTHON_ABSENT,
	PYTHON_KNOWN,
	PYTHON_OF_UNKNOWN_VERSION, /* its minor version is set, to 0 if it is before 3.9 */
	PYTHON_OF_UNKNOWN_BUILD,
};

/* It calls nothing but @symbols, so that the helper can use it in any process. */
enum python_verdict python_process__describe(struct python_process *process,
					     struct python_symbols *symbols);
