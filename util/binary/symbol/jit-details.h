/*
 * What a jitdump says of a function besides its name: source lines and unwind data. An address is
 * the DSO's own, the offset of the code's copy in the file. Any thread may ask.
 */
#pragma once

#include "binary/symbol/jitdump.h"
#include "binary/symbol/source.h"
#include "binary/unwind/rule.h"

/* Leaves the line at the address in @frames, or nothing. The file's name lives with the dump. */
void jitdump__find_line(const struct jitdump *dump, u64 address, source_frames *frames);
/* The rule at the address, which lies in @storage; or NULL. */
const struct unwind_rule *jitdump__find_rule(const struct jitdump *dump, const struct isa *isa,
					     u64 address, struct rule_storage *storage);
