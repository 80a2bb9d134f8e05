/* Unwind rules for a JIT's code and routines that keep no frame pointer. Any thread may ask. */
#pragma once

#include "binary/unwind/rule.h"
#include "model/machine/space.h"

/* The rule at @ip, which lies in @storage; or NULL. It is a claim, to be tried before it is used.
 */
const struct unwind_rule *space__jit_rule(const struct address_space *space, const struct isa *isa,
					  u64 ip, struct rule_storage *storage);
/* Likewise for the code that a running node has made, which only its memory holds. */
const struct unwind_rule *running_node__rule(s32 pid, const struct isa *isa, u64 ip,
					     struct rule_storage *storage);
