/* The names under which Lua code is shown. */
#pragma once

#include "base/strbuf.h"

/*
 * Appends a chunk's name, safe to print: the file of "@file", the text of "=text", and for source
 * text its start, as [string "..."]. Whatever is shortened gets a hash, so that chunks stay apart.
 */
void lua_names__add_chunk(struct strbuf *out, const char *chunk, size_t length);
/* For a stream that does not name its built-ins. NULL if the id differs between builds. */
const char *lua_names__usual_builtin(u64 id);
