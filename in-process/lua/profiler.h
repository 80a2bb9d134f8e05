/* The process's one profiler. Any thread may call these; none of them raises a Lua error. */
#pragma once

#include <lua.h>

#include "in-process/lua/sample.h"

struct profiler_options {
	char mode; /* 'D', 'L' or 'C' */
	u64 interval_ns;
	const char *path;
	size_t path_length;
};

/* A code of 0 is success. It needs no allocation, which in util/base could end the host. */
struct outcome {
	int code;
	bool is_about_path; /* the message is to follow it */
	char message[200];
};

struct outcome outcome__of(int code, const char *format, ...) __printf(2, 3);

/* @owner stands for the VM, and is the same for all its coroutines. */
struct outcome profiler__start(lua_State *L, const void *owner,
			       const struct profiler_options *options);
struct outcome profiler__stop(const void *owner);
struct outcome profiler__report(u64 counts[NR_VM_STATES]);
/* For a VM that is closing. Nobody is left to return an error to, so it is printed. */
void profiler__release(const void *owner);
