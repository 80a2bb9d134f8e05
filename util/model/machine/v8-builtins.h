/* V8's routines, such as its bytecode handlers, have no unwind tables and often no frame. */
#pragma once

#include "binary/unwind/code.h"
#include "binary/unwind/rule.h"

/*
 * For a routine that never returns but jumps to the next: its rule, which lies in @storage, if the
 * frame pointer is its caller's at this link-time address. Or NULL.
 */
const struct unwind_rule *v8_builtin__rule(const struct code_image *code, u64 address,
					   struct rule_storage *storage);
