#include "binary/unwind/rule.h"

/* From the canonical frame address; 0 unless the register is saved at a fixed place. */
static s32 slot_of(const struct unwind_rule *rule, u8 number)
{
	for (const struct saved_register *saved = rule->saved; saved < rule->saved + rule->nr_saved;
	     saved++) {
		if (saved->number == number && !saved->is_value && !saved->expression.length)
			return saved->offset;
	}
	return 0;
}

/*
 * A stub may push the link register before it jumps to a function, whose table then counts from
 * below that slot. glibc's lazy binding does so. The caller's stack pointer lies above the slot.
 */
static void take_in_pushed_link_register(struct unwind_rule *rule, const struct isa *isa)
{
	s32 word = isa->word_size;

	if (rule->is_signal_frame || rule->cfa_expression.length ||
	    rule->cfa_register != isa->stack_pointer || slot_of(rule, isa->return_column) != word)
		return;
	rule->cfa_offset = (s32)((s64)rule->cfa_offset + 2 * (s64)word);
	for (u8 i = 0; i < rule->nr_saved; i++)
		rule->saved[i].offset = (s32)((s64)rule->saved[i].offset - 2 * (s64)word);
}

void unwind_rule__finish(struct unwind_rule *rule, const struct isa *isa)
{
	s32 record;

	if (!isa__has_link_register(isa))
		return;
	take_in_pushed_link_register(rule, isa);
	record = slot_of(rule, isa->frame_pointer);
	if (slot_of(rule, isa->return_column) == (s64)record + isa->word_size)
		rule->frame_record = record;
}

struct unwind_rule *rule_storage__begin(struct rule_storage *storage)
{
	storage->nr_ops = 0;
	return memset(rule_storage__rule(storage), 0, sizeof(struct unwind_rule));
}

bool rule_storage__add(struct rule_storage *storage, struct expression *expression,
		       struct expression_op op)
{
	if (storage->nr_ops == ARRAY_SIZE(storage->ops))
		return false;
	if (!expression->length++)
		expression->ops = &storage->ops[storage->nr_ops];
	storage->ops[storage->nr_ops++] = op;
	return true;
}
