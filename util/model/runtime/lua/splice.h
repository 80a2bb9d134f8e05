/*
 * One stack from a sample's Lua stack and host stack, for a stream that does not say how the two
 * fit together, as Tarantool's does not. Each frame of either appears exactly once.
 */
#pragma once

#include "model/runtime/lua/lua-code.h"
#include "model/runtime/lua/native-code.h"
#include "model/runtime/lua/stream.h"

/* Set @lua and @native, and leave the rest zero. */
struct splicer {
	struct lua_code *lua;
	struct native_code *native;

	/* Private. */
	VEC(struct native_place) host;
};

/* Appends addresses for the machine, innermost first. */
void splicer__add_stack(struct splicer *splicer, const struct stream_entry *sample, u64_vec *chain);
void splicer__free(struct splicer *splicer);
