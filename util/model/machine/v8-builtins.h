/*
 * V8's code has no unwind tables. Its routines, such as the bytecode handlers, often have no frame,
 * and its functions have none in their first and last instructions.
 */
#pragma once

#include "binary/unwind/code.h"
#include "binary/unwind/rule.h"

/*
 * For a routine that never returns but jumps to the next: its rule, which lies in @storage, if the
 * frame pointer is its caller's at this link-time address. Or NULL.
 */
const struct unwind_rule *v8_builtin__rule(const struct code_image *code, u64 address,
					   struct rule_storage *storage);
/* Likewise for a function that V8 has made. */
const struct unwind_rule *v8_function__rule(const struct code_image *code, u64 address,
					    struct rule_storage *storage);
