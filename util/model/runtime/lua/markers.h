/*
 * What our own writer adds to a stream: native symbols at an address that no code has, whose names
 * are text. Documentation/sysprof.md lists them.
 */
#pragma once

#include "model/runtime/lua/lua-code.h"
#include "model/runtime/lua/native-code.h"
#include "model/runtime/lua/stream.h"

/* Set @lua and @native, and leave the rest zero. */
struct markers {
	struct lua_code *lua;
	struct native_code *native;
	u64 interval_ns; /* 0 if the stream does not say */
	u64 weight_ns;	 /* of the next sample, or 0 for the interval */
	s32 pid, tid;
	char *comm; /* NULL if the stream names no process */
	bool missed_samples;
	u64_vec stack; /* of the next sample, as addresses for the machine; empty if not given */

	/* Private. */
	struct hashmap known_by_text; /* where in @known_stacks */
	u64_vec known_stacks;	      /* each after its depth */
};

bool stream_entry__is_marker(const struct stream_entry *entry);
/* Returns false if it is malformed. One of an unknown kind is skipped. */
bool markers__take(struct markers *markers, const struct strbuf *text);
/* Call it whenever a symbol is defined, since that can change what a stack means. */
void markers__forget_stacks(struct markers *markers);
void markers__free(struct markers *markers);
