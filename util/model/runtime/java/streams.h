/* HotSpot's packed tables of lines and of inlined calls. The bytes are not trusted. */
#pragma once

#include "base/strbuf.h"

/* Where in a method the code is. */
struct scope {
	u32 caller;	  /* the offset of the scope that this one was inlined into, or 0 */
	u32 method_index; /* from 1 */
	s32 bytecode;	  /* negative at the method's entry */
};

/* Returns false if it is damaged. A caller always lies before its callee. */
bool scope__decode(struct scope *scope, const struct strbuf *scopes, u32 offset, u32 version);
/* The line of a bytecode, or 0. */
u32 line_table__find(const struct strbuf *table, u32 bytecode, u32 version);
