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

void unwind_rule__finish(struct unwind_rule *rule, const struct isa *isa)
{
	s64 record =
		isa__has_link_register(isa) ? unwind_rule__slot_of(rule, isa->frame_pointer) : 0;

	if (record && unwind_rule__slot_of(rule, isa->return_column) == record + isa->word_size)
		rule->frame_record = (s32)record;
}

struct unwind_rule *rule_storage__begin(struct rule_storage *storage)
{
	storage->nr_bytes = 0;
	return memset(rule_storage__rule(storage), 0, sizeof(struct unwind_rule));
}

bool rule_storage__add(struct rule_storage *storage, struct expression *expression,
		       const void *bytes, size_t size)
{
	if (!size || size > sizeof(storage->expressions) - storage->nr_bytes)
		return false;
	rule_storage__rule(storage)->expressions = storage->expressions;
	memcpy(storage->expressions + storage->nr_bytes, bytes, size);
	storage->nr_bytes += size;
	expression->length += size;
	expression->first = storage->nr_bytes - expression->length;
	return true;
}
