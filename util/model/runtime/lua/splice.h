/*
 * One stack from a sample's Lua stack and host stack, for a stream that does not say how the two
 * fit together, as Tarantool's does not. Each frame of either appears exactly once.
 */
#pragma once

#include "model/runtime/lua/lua-code.h"
#include "model/runtime/lua/native-code.h"
#include "model/runtime/lua/stream.h"

/* Appends addresses for the machine, innermost first. */
void splice_sample(struct lua_code *lua, struct native_code *native,
		   const struct stream_entry *sample, u64_vec *chain);
