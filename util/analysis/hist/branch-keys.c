/* The sort keys of report -b, which counts branches. */
#include "analysis/hist/sort-key.h"

static u64 capture_source(const struct labelled *item)
{
	return session_event__frame_anywhere(item->event, item->branch->from);
}

static u64 capture_target(const struct labelled *item)
{
	return session_event__frame_anywhere(item->event, item->branch->to);
}

static u64 capture_prediction(const struct labelled *item)
{
	return item->branch->flags & (BRANCH_MISPREDICTED | BRANCH_PREDICTED);
}

static void describe_prediction(struct cell_draft *cell, u64 flags)
{
	if (!flags)
		cell__describe_text(cell, "N/A");
	else
		cell__describe_text(cell, flags & BRANCH_PREDICTED ? "N" : "Y");
}

static u64 capture_abort(const struct labelled *item)
{
	return item->branch->flags & BRANCH_ABORTED ? 'A' : '.';
}

static u64 capture_in_transaction(const struct labelled *item)
{
	return item->branch->flags & BRANCH_IN_TRANSACTION ? 'T' : '.';
}

static void describe_letter(struct cell_draft *cell, u64 letter)
{
	cell__describe_text(cell, (char[]){ (char)letter, '\0' });
}

static u64 capture_cycles(const struct labelled *item)
{
	return branch__cycles(item->branch);
}

static void describe_cycles(struct cell_draft *cell, u64 cycles)
{
	if (cycles)
		strbuf__add_decimal(&cell->text, cycles, 0, ' ');
	else
		strbuf__add_char(&cell->text, '-');
	cell__order_by_number(cell, ~cycles);
}

static void describe_place(struct cell_draft *cell, u64 id)
{
	const struct symbol *symbol = frame__find_symbol(cell__frame(cell, id));
	const struct frame *frame = cell__frame(cell, id);
	u64 address = frame__address(frame);

	cell__add_place(cell, cpumode__level(frame->cpumode), symbol, address, address);
	cell__order_by_text(cell, frame->map ? frame->map->dso->long_name : "");
	cell__order_by_number(cell, address);
}

#define SYMBOL_KEY(name, heading, end, text)                                     \
	{                                                                        \
		name, heading, HIST_BRANCH, { end, LABEL_FRAME }, text,          \
			.ragged = true, .needs_symbols = true, .has_level = true \
	}

#define LINE_KEY(name, heading, end)                                                          \
	{                                                                                     \
		name, heading, HIST_BRANCH, { end, LABEL_FRAME }, cell__describe_source_line, \
			.needs_symbols = true, .needs_lines = true                            \
	}

const struct sort_key branch_sort_keys[] = {
	{ "dso_from", "Source Shared Object", HIST_BRANCH, .label = { capture_source, LABEL_FRAME },
	  .describe = cell__describe_other_dso },
	{ "dso_to", "Target Shared Object", HIST_BRANCH, .label = { capture_target, LABEL_FRAME },
	  .describe = cell__describe_other_dso },
	SYMBOL_KEY("symbol_from", "Source Symbol", capture_source, cell__describe_symbol),
	SYMBOL_KEY("symbol_to", "Target Symbol", capture_target, cell__describe_symbol),
	{ "mispredict", "Branch Mispredicted", HIST_BRANCH, .label.capture = capture_prediction,
	  .describe = describe_prediction },
	{ "abort", "Transaction abort", HIST_BRANCH, .label.capture = capture_abort,
	  .describe = describe_letter },
	{ "in_tx", "Branch in transaction", HIST_BRANCH, .label.capture = capture_in_transaction,
	  .describe = describe_letter },
	{ "cycles", "Basic Block Cycles", HIST_BRANCH, .label.capture = capture_cycles,
	  .describe = describe_cycles },
	SYMBOL_KEY("addr_from", "Source Address", capture_source, describe_place),
	SYMBOL_KEY("addr_to", "Target Address", capture_target, describe_place),
	LINE_KEY("srcline_from", "From Source:Line", capture_source),
	LINE_KEY("srcline_to", "To Source:Line", capture_target),
	{ .name = NULL },
};
