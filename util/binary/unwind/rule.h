/* How to get from a frame to its caller's, at one address: a row of the call frame table. */
#pragma once

#include "arch/isa.h"

/* Some of a rule's expression bytes, in DWARF's encoding. If empty, there is none. */
struct expression {
	u8 first, length;
};

/* Where the caller's value of a register is. */
struct saved_register {
	u8 number;
	bool is_value; /* what is computed is the value, not its address */
	struct expression expression;
	s32 offset; /* from the canonical frame address, unless there is an expression */
};

struct unwind_rule {
	const u8 *expressions;
	/* The canonical frame address is the caller's stack pointer: cfa_register plus this. */
	s32 cfa_offset;
	/*
	 * With a link register, or in Go: where the frame pointer is saved beside the return
	 * address, from the canonical frame address. Its own frame pointer points there. 0 if it is
	 * not.
	 */
	s32 frame_record;
	struct expression cfa_expression; /* takes the place of both */
	u8 cfa_register;

	bool is_outermost;    /* it has no caller */
	bool is_signal_frame; /* its caller was interrupted, and made no call */
	bool is_from_go;      /* see go-rules.h */
	u8 nr_saved;
	struct saved_register saved[];
};

static inline bool unwind_rule__keeps_frame_pointer(const struct unwind_rule *rule,
						    const struct isa *isa)
{
	return rule->frame_record ||
	       (rule->cfa_register == isa->frame_pointer && !rule->cfa_expression.length);
}

static inline bool unwind_rule__may_need_frame_pointer(const struct unwind_rule *rule,
						       const struct isa *isa)
{
	return rule->cfa_expression.length || rule->cfa_register == isa->frame_pointer;
}

/* From the canonical frame address; 0 unless the register is saved at a fixed place. */
s32 unwind_rule__slot_of(const struct unwind_rule *rule, u8 number);
/* Whether the stack and the return address are as a call leaves them. */
bool unwind_rule__is_at_entry(const struct unwind_rule *rule, const struct isa *isa);
/* Sets rule->frame_record from the saved registers. */
void unwind_rule__finish(struct unwind_rule *rule, const struct isa *isa);

/* Room for any rule and its expressions, for those who may not allocate. */
struct rule_storage {
	u8 expressions[UINT8_MAX], nr_bytes;
	u64 rule[(sizeof(struct unwind_rule) + ISA_MOST_REGISTERS * sizeof(struct saved_register)) /
		 sizeof(u64)];
};

static inline struct unwind_rule *rule_storage__rule(struct rule_storage *storage)
{
	return (struct unwind_rule *)storage->rule;
}

/* Empties it, and returns its rule. */
struct unwind_rule *rule_storage__begin(struct rule_storage *storage);
/* Appends to the expression that was begun last. Fails if there is no room. */
bool rule_storage__add(struct rule_storage *storage, struct expression *expression,
		       const void *bytes, size_t size);
