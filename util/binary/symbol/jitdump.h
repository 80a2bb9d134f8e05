/* A jit-PID.dump file: a JIT's log of the code that it made, and when. */
#pragma once

#include "base/cursor.h"
#include "base/intern.h"
#include "base/mapping.h"
#include "base/vec.h"
#include "binary/symbol/event-clock.h"

/* A function that appeared at an address, or moved there. */
struct jit_load {
	u64 time;
	u64 address;
	u64 index;	 /* the JIT's number for the function */
	u64 code_offset; /* in the file */
	u32 size;
	const char *name; /* points into the file */
};

/* For a function that came with either of these; see jit-details.h. */
struct jit_details {
	u64 code_offset, size;
	u64 address; /* that the lines go by */
	struct cursor lines, eh_frame;
	const char *script; /* that V8's name for it gives, or NULL */
};

struct jitdump {
	struct mapping file;
	u16 machine; /* EM_* */
	u32 pid;     /* in its own namespace */
	bool has_monotonic_times;
	bool is_by_v8, has_unwind_data;
	u64 start_time;			 /* the earliest on the JIT's clock that the file gives */
	VEC(struct jit_load) loads;	 /* by time */
	VEC(struct jit_details) details; /* by offset */
	struct intern_table scripts;
};

/* Whether a mapping's path is that of a jitdump. JITs map the file to put it in the recording. */
bool jitdump__is_path(const char *path);
/* Whether it is one of the files that "inject --jit" makes of a jitdump's functions. */
bool jitdump__is_function_path(const char *path);
/* A last record that is still being written is left out. Free it even if this fails. */
struct error *jitdump__read(struct jitdump *dump, int fd) __must_check;
void jitdump__free(struct jitdump *dump);

/* Puts the loads on the events' clock. The two readings give the drift; they may be the same. */
void jitdump__convert_times(struct jitdump *dump, struct clock_pair first, struct clock_pair last);
bool jitdump__reuses_addresses(const struct jitdump *dump);
