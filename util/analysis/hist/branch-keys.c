/* The sort keys of report -b, which counts branches. */
#include "analysis/hist/hists.h"

static u64 capture_source(struct hists *hists, const struct hist_item *item)
{
	return hists__frame_anywhere(hists, item->event, item->branch->from);
}

static u64 capture_target(struct hists *hists, const struct hist_item *item)
{
	return hists__frame_anywhere(hists, item->event, item->branch->to);
}

static u64 capture_prediction(struct hists *hists, const struct hist_item *item)
{
	return item->branch->flags & (BRANCH_MISPREDICTED | BRANCH_PREDICTED);
}

static void describe_prediction(struct hists *hists, u64 flags, struct cell_draft *cell)
{
	if (!flags)
		cell__describe_text(cell, "N/A");
	else
		cell__describe_text(cell, flags & BRANCH_PREDICTED ? "N" : "Y");
}

static u64 capture_abort(struct hists *hists, const struct hist_item *item)
{
	return item->branch->flags & BRANCH_ABORTED ? 'A' : '.';
}

static u64 capture_in_transaction(struct hists *hists, const struct hist_item *item)
{
	return item->branch->flags & BRANCH_IN_TRANSACTION ? 'T' : '.';
}

static void describe_letter(struct hists *hists, u64 letter, struct cell_draft *cell)
{
	cell__describe_text(cell, (char[]){ (char)letter, '\0' });
}

static u64 capture_cycles(struct hists *hists, const struct hist_item *item)
{
	return branch__cycles(item->branch);
}

static void describe_cycles(struct hists *hists, u64 cycles, struct cell_draft *cell)
{
	if (cycles)
		strbuf__add_decimal(&cell->text, cycles, 0, ' ');
	else
		strbuf__add_char(&cell->text, '-');
	cell__order_by_number(cell, ~cycles);
}

static void describe_place(struct hists *hists, u64 id, struct cell_draft *cell)
{
	const struct symbol *symbol = machine__symbol(hists->machine, (frame_id)id);
	const struct frame *frame = machine__frame_at(hists->machine, (frame_id)id);
	u64 address = frame__address(frame);

	cell__add_place(cell, cpumode__level(frame->cpumode), symbol, address, address);
	cell__order_by_text(cell, frame->map ? frame->map->dso->long_name : "");
	cell__order_by_number(cell, address);
}

#define SYMBOL_KEY(name, heading, end, text)                                                  \
	{                                                                                     \
		name, heading, HIST_BRANCH, end, text, .ragged = true, .needs_symbols = true, \
						       .has_level = true                      \
	}

const struct sort_key branch_sort_keys[] = {
	{ "dso_from", "Source Shared Object", HIST_BRANCH, .capture = capture_source,
	  .describe = cell__describe_other_dso },
	{ "dso_to", "Target Shared Object", HIST_BRANCH, .capture = capture_target,
	  .describe = cell__describe_other_dso },
	SYMBOL_KEY("symbol_from", "Source Symbol", capture_source, cell__describe_symbol),
	SYMBOL_KEY("symbol_to", "Target Symbol", capture_target, cell__describe_symbol),
	{ "mispredict", "Branch Mispredicted", HIST_BRANCH, .capture = capture_prediction,
	  .describe = describe_prediction },
	{ "abort", "Transaction abort", HIST_BRANCH, .capture = capture_abort,
	  .describe = describe_letter },
	{ "in_tx", "Branch in transaction", HIST_BRANCH, .capture = capture_in_transaction,
	  .describe = describe_letter },
	{ "cycles", "Basic Block Cycles", HIST_BRANCH, .capture = capture_cycles,
	  .describe = describe_cycles },
	SYMBOL_KEY("addr_from", "Source Address", capture_source, describe_place),
	SYMBOL_KEY("addr_to", "Target Address", capture_target, describe_place),
	{ .name = NULL },
};
