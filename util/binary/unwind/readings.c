#include "binary/unwind/readings.h"

#include "binary/unwind/infer.h"

/* In clone(), so many bytes without a table lie before the new thread's first frame. */
#define LONGEST_THREAD_START 16
#define LONGEST_PROLOGUE 64
#define ROWS_IN_A_PROLOGUE 4

struct code_reading cfi_table__read_code(const struct cfi_table *table, u64 address,
					 struct rule_storage *storage)
{
	const struct unwind_rule *next = NULL;
	struct eh_frame_row row;

	for (u64 distance = 0; !next && distance < LONGEST_THREAD_START; distance++)
		next = cfi_table__find(table, address + distance, &row);
	return (struct code_reading){ .rule = infer_rule(&table->code, address, storage),
				      .is_dead_end = code_image__is_dead_end(&table->code, address),
				      .starts_thread = next && next->is_outermost };
}

bool cfi_table__has_caller_in_link_register(const struct cfi_table *table, u64 address)
{
	const struct isa *isa = table->code.isa;
	struct code_bytes code = code_image__from(&table->code, address);
	const struct unwind_rule *rule;
	struct eh_frame_row row;

	if (!isa__has_link_register(isa))
		return false;
	rule = cfi_table__find(table, address, &row);
	if (!rule)
		rule = infer_rule(&table->code, address, &row.storage);
	if (!rule || rule->is_outermost || rule->is_signal_frame)
		return false;
	for (u8 i = 0; i < rule->nr_saved; i++) {
		/* Saved already, but the frame pointer does not lead there yet. */
		if (rule->saved[i].number == isa->return_column)
			return isa->may_set_frame_pointer(
				code.bytes,
				MIN(MIN(code.size, LONGEST_PROLOGUE), row.end - address));
	}
	return true;
}

static bool is_frameless(const struct cfi_table *table, const struct unwind_rule *rule)
{
	return !rule->is_outermost && !rule->cfa_expression.length &&
	       rule->cfa_register == table->code.isa->stack_pointer && !rule->frame_record;
}

bool cfi_table__lacks_frame_pointer(const struct cfi_table *table, u64 address, u64 start, u64 end,
				    bool is_leaf)
{
	for (int is_forward = 0; is_forward <= is_leaf; is_forward++) {
		struct eh_frame_row row;
		const struct unwind_rule *rule = cfi_table__find(table, address, &row);

		if (!rule)
			return false;
		for (int rows = is_leaf ? ROWS_IN_A_PROLOGUE : 0; rule; rows--) {
			if (!is_frameless(table, rule))
				return false;
			if (!rows || (is_forward ? row.end >= end : row.start <= start))
				break;
			rule = cfi_table__find(table, is_forward ? row.end : row.start - 1, &row);
		}
	}
	return true;
}
