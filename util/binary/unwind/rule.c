#include "binary/unwind/rule.h"

s32 unwind_rule__slot_of(const struct unwind_rule *rule, u8 number)
{
	for (const struct saved_register *saved = rule->saved; saved < rule->saved + rule->nr_saved;
	     saved++) {
		if (saved->number == number && !saved->is_value && !saved->expression.length)
			return saved->offset;
	}
	return 0;
}

bool unwind_rule__is_at_entry(const struct unwind_rule *rule, const struct isa *isa)
{
	bool is_linked = isa__has_link_register(isa);

	for (u8 i = 0; is_linked && i < rule->nr_saved; i++) {
		if (rule->saved[i].number == isa->return_column)
			return false;
	}
	return !rule->is_outermost && !rule->cfa_expression.length &&
	       rule->cfa_register == isa->stack_pointer &&
	       rule->cfa_offset == (is_linked ? 0 : isa->word_size);
}

static u16 plain_depth(const struct unwind_rule *rule, const struct isa *isa)
{
	s64 depth = isa->word_size;

	if (rule->ops || rule->is_signal_frame || isa->word_size != sizeof(u64))
		return 0;
	for (u8 i = 0; i < rule->nr_saved; i++) {
		if (rule->saved[i].is_value || rule->saved[i].offset > -isa->word_size)
			return 0;
		depth = MAX(depth, -(s64)rule->saved[i].offset);
	}
	return depth <= UINT16_MAX ? (u16)depth : 0;
}

void unwind_rule__finish(struct unwind_rule *rule, const struct isa *isa)
{
	s64 record =
		isa__has_link_register(isa) ? unwind_rule__slot_of(rule, isa->frame_pointer) : 0;

	if (record && unwind_rule__slot_of(rule, isa->return_column) == record + isa->word_size)
		rule->frame_record = (s32)record;
	rule->plain_depth = plain_depth(rule, isa);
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
		expression->first = (u8)storage->nr_ops;
	rule_storage__rule(storage)->ops = storage->ops;
	storage->ops[storage->nr_ops++] = op;
	return true;
}
