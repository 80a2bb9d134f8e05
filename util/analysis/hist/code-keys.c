/* The sort keys that look closer at the code than its function. */
#include "analysis/hist/hists.h"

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
	if (symbol)
		cell__order_by_function(hists, cell, symbol);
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

static void describe_source_line(struct hists *hists, u64 word, struct cell_draft *cell)
{
	struct source_place place = machine__source_place(hists->machine, (frame_id)word);
	const struct symbol *symbol = machine__symbol(hists->machine, (frame_id)word);
	const struct frame *frame = machine__frame_at(hists->machine, (frame_id)word);

	if (place.file_and_line)
		strbuf__add_str(&cell->text, place.file_and_line);
	else if (place.has_debug_info || !frame->map)
		strbuf__add_str(&cell->text, frame->cut ? symbol->name : "??:0");
	else if (symbol)
		strbuf__addf(&cell->text, "%s+%llu", symbol->name,
			     frame__address(frame) - symbol->start);
	else
		strbuf__addf(&cell->text, "%s[%llx]", frame->map->dso->short_name,
			     frame__address(frame));
	cell__order_by_text(cell, cell->text.data);
}

static void describe_source_file(struct hists *hists, u64 frame, struct cell_draft *cell)
{
	const char *file = machine__source_place(hists->machine, (frame_id)frame).file;

	cell__describe_text(cell, file ? file : "");
}

const struct sort_key code_sort_keys[] = {
	{ "srcline", "Source:Line", .describe = describe_source_line, .ragged = true,
	  .needs_symbols = true },
	{ "srcfile", "Source File", .describe = describe_source_file, .ragged = true,
	  .needs_symbols = true },
	{ "symbol_size", "Symbol size", .describe = describe_symbol_size, .right_aligned = true,
	  .needs_symbols = true },
	{ "dso_size", "DSO size", .describe = describe_dso_size, .right_aligned = true,
	  .never_cut = true },
	{ "addr", "Address", .describe = describe_address },
	{ .name = NULL },
};
