/* The sort keys that look closer at the code than its function. */
#include "hist/hists.h"

static void describe_size(struct cell_draft *cell, bool known, u64 size)
{
	if (known)
		strbuf__add_decimal(&cell->text, size, 0, ' ');
	else
		strbuf__add_str(&cell->text, "unknown");
	cell__order_by_number(cell, known ? ~size : ~0ULL);
}

static void describe_symbol_size(struct hists *hists, u64 frame, struct cell_draft *cell)
{
	const struct symbol *symbol = machine__symbol(hists->machine, (frame_id)frame);

	describe_size(cell, symbol, symbol ? symbol->end - symbol->start : 0);
}

static void describe_dso_size(struct hists *hists, u64 frame, struct cell_draft *cell)
{
	const struct map *map = machine__frame_at(hists->machine, (frame_id)frame)->map;

	describe_size(cell, map, map ? map->end - map->start : 0);
}

static void describe_address(struct hists *hists, u64 frame, struct cell_draft *cell)
{
	u64 ip = machine__frame_at(hists->machine, (frame_id)frame)->ip;

	strbuf__addf(&cell->text, "%#llx", ip);
	cell->width = ADDRESS_DIGITS + 2;
	cell__order_by_number(cell, ip);
}

const struct sort_key code_sort_keys[] = {
	{ "symbol_size", "Symbol size", .describe = describe_symbol_size, .right_aligned = true,
	  .needs_symbols = true },
	{ "dso_size", "DSO size", .describe = describe_dso_size, .right_aligned = true,
	  .never_cut = true },
	{ "addr", "Address", .describe = describe_address },
	{ .name = NULL },
};
