/* The sort keys that look closer at the code than its function. */
#include "analysis/hist/sort-key.h"

static void describe_size(struct cell_draft *cell, bool known, u64 size)
{
	if (known)
		strbuf__add_decimal(&cell->text, size, 0, ' ');
	else
		strbuf__add_str(&cell->text, "unknown");
	cell__order_by_number(cell, known ? ~size : ~0ULL);
}

static void describe_symbol_size(struct cell_draft *cell, u64 frame)
{
	const struct symbol *symbol = frame__find_symbol(cell__frame(cell, frame));

	describe_size(cell, symbol, symbol ? symbol->end - symbol->start : 0);
	/* That column, which -s brings and -F does not, is a function's. */
	if (symbol && cell->is_beside_ipc)
		cell__order_by_function(cell, symbol);
}

static void describe_dso_size(struct cell_draft *cell, u64 frame)
{
	const struct map *map = cell__frame(cell, frame)->map;

	describe_size(cell, map, map ? map->end - map->start : 0);
}

static void describe_address(struct cell_draft *cell, u64 frame)
{
	u64 ip = cell__frame(cell, frame)->ip;

	strbuf__addf(&cell->text, "%#llx", ip);
	cell->width = ADDRESS_DIGITS + 2;
	cell__order_by_number(cell, ip);
}

static void describe_symbol_offset(struct cell_draft *cell, u64 word)
{
	const struct frame *frame = cell__frame(cell, word);
	const struct symbol *symbol = frame__find_symbol(frame);
	u64 address = frame__address(frame);
	u64 offset = symbol && frame->kind != FRAME_MARKER ? address - symbol->start : 0;

	cell__add_place(cell, cpumode__level(frame->cpumode), symbol, symbol ? symbol->start : 0,
			address);
	if (!cell__order_known_first(cell, symbol)) {
		cell__order_by_number(cell, address);
		return;
	}
	if (frame->kind != FRAME_MARKER)
		strbuf__addf(&cell->text, "+0x%llx", offset);
	cell__order_by_function(cell, symbol);
	cell__order_by_number(cell, offset);
}

static void describe_source_file(struct cell_draft *cell, u64 frame)
{
	const char *file = frame__place(cell__frame(cell, frame))->file;

	cell__describe_text(cell, file ? file : "");
}

const struct sort_key code_sort_keys[] = {
	{ "srcline", "Source:Line", .describe = cell__describe_source_line, .ragged = true,
	  .needs_symbols = true, .needs_address = true, .needs_lines = true },
	{ "srcfile", "Source File", .describe = describe_source_file, .ragged = true,
	  .needs_symbols = true, .needs_address = true, .needs_lines = true },
	{ "symbol_size", "Symbol size", .describe = describe_symbol_size, .right_aligned = true,
	  .needs_symbols = true },
	{ "dso_size", "DSO size", .describe = describe_dso_size, .right_aligned = true,
	  .never_cut = true, .needs_address = true },
	{ "addr", "Address", .describe = describe_address, .needs_address = true },
	{ "symoff", "Symbol Offset", .describe = describe_symbol_offset, .ragged = true,
	  .needs_symbols = true, .needs_address = true, .has_level = true },
	{ .name = NULL },
};
