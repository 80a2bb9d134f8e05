/*
 * Rules for code without tables. Its instructions are followed from an address to a return, with
 * each register as a formula in those at the start. What the return finds is the caller's state.
 */
#pragma once

#include "binary/unwind/code.h"
#include "binary/unwind/rule.h"

/* The rule where execution would go on at @address, which lies in @storage; or NULL. */
const struct unwind_rule *infer_rule(const struct code_image *code, u64 address,
				     struct rule_storage *storage);
