/* Call frame rules for Go's functions, from the sizes in its table and from their prologues. */
#pragma once

#include "binary/go/table.h"
#include "binary/unwind/code.h"
#include "binary/unwind/eh-frame.h"

/* Like eh_frame__find(). */
struct unwind_rule *go_rule__find(const struct go_table *table, const struct code_image *code,
				  u64 address, struct eh_frame_row *row);

/* Whether the function is one with which Go's runtime moves on to another stack. */
static inline bool go_rule__switches_stack(const struct unwind_rule *rule, const struct isa *isa)
{
	return rule->is_from_go && rule->cfa_register == isa->frame_pointer;
}

/*
 * Before Go 1.21 on x86-64, such a function keeps its caller's frame pointer and has none of its
 * own. The rule then leads past that caller.
 */
static inline bool go_rule__skips_caller(const struct unwind_rule *rule, const struct isa *isa)
{
	return go_rule__switches_stack(rule, isa) && !rule->frame_record;
}
