#include "analysis/hist/cell.h"

#include <endian.h>

#include "binary/symbol/jitdump.h"
#include "binary/symbol/overloads.h"
#include "binary/symbol/stable-names.h"

int cell__compare(const struct cell *a, const struct cell *b)
{
	int order = a == b ? 0 : memcmp(a->order, b->order, MIN(a->order_size, b->order_size));

	return order ? order : COMPARE(a->order_size, b->order_size);
}

/* The first byte is the key's index. */
void cell__reverse_order(struct cell_draft *cell)
{
	for (size_t i = 1; i < cell->order.len; i++)
		cell->order.data[i] = (char)~cell->order.data[i];
}

void cell__order_by_text(struct cell_draft *cell, const char *text)
{
	strbuf__add(&cell->order, text, strlen(text) + 1);
}

void cell__order_by_number(struct cell_draft *cell, u64 number)
{
	strbuf__add_u64(&cell->order, htobe64(number));
}

void cell__describe_text(struct cell_draft *cell, const char *text)
{
	strbuf__add_str(&cell->text, text);
	cell__order_by_text(cell, text);
}

bool cell__order_known_first(struct cell_draft *cell, const void *known)
{
	strbuf__add_char(&cell->order, known ? 0 : 1);
	return known != NULL;
}

static const char *shown_dso_name(const struct cell_style *style, const struct dso *dso)
{
	/* Its name holds a process id, which another run does not share. */
	if (style->pairs_builds && (dso->kind == DSO_JIT || jitdump__is_function_path(dso->path)))
		return "[JIT]";
	return style->full_paths ? dso->long_name : dso->short_name;
}

static void order_by_dso(struct cell_draft *cell, struct dso *dso)
{
	bool is_stable = cell->style->pairs_builds && !cell->style->full_paths;

	cell__order_by_text(cell,
			    is_stable ? dso__stable_name(dso) : shown_dso_name(cell->style, dso));
}

void cell__describe_dso(struct cell_draft *cell, u64 frame)
{
	struct dso *dso = frame__dso(cell__frame(cell, frame));
	size_t start = cell->order.len + 1;

	if (!cell__order_known_first(cell, dso)) {
		cell__describe_text(cell, "[unknown]");
		return;
	}
	strbuf__add_str(&cell->text, shown_dso_name(cell->style, dso));
	order_by_dso(cell, dso);
	strbuf__add_str(&cell->plain, cell->order.data + start);
}

void cell__describe_other_dso(struct cell_draft *cell, u64 frame)
{
	cell__describe_dso(cell, frame);
	cell__reverse_order(cell);
}

void cell__add_place(struct cell_draft *cell, char level, const struct symbol *symbol, u64 address,
		     u64 raw_address)
{
	strbuf__add(&cell->text, (char[]){ '[', level, ']', ' ' }, LEVEL_WIDTH);
	if (!symbol) {
		strbuf__add_str(&cell->text, raw_address ? "0x" : "");
		strbuf__add_hex(&cell->text, raw_address, ADDRESS_DIGITS, '0');
		cell->width = (u32)cell->text.len + (raw_address ? 0 : 2);
		return;
	}
	strbuf__add(&cell->text, symbol->name, symbol->name_length);
	if (address != symbol->start)
		strbuf__addf(&cell->text, "+%#llx", address - symbol->start);
}

void cell__describe_page_size(struct cell_draft *cell, u64 size)
{
	const char *unit = "BKMG";

	cell__order_by_number(cell, size);
	for (; size >= 1024 && unit[1]; unit++)
		size /= 1024;
	if (size)
		strbuf__addf(&cell->text, "%llu%c", size, *unit);
	else
		strbuf__add_str(&cell->text, "N/A");
}

void cell__order_by_function(struct cell_draft *cell, const struct symbol *symbol)
{
	autofree char *stable = cell->style->pairs_builds ? symbol__stable_name(symbol) : NULL;

	cell__order_by_text(cell, stable ?: symbol->name);
	order_by_dso(cell, symbol->dso);
	if (stable)
		return;
	/* The copies of an inlined or recompiled function are one row. */
	cell__order_by_number(cell,
			      symbol->inlined || symbol->goes_by_name ? ~0ULL : symbol->start);
	if (symbol->inlined && symbol->mangled_name)
		cell__order_by_text(cell, symbol__lasting_name(symbol));
}

void cell__describe_symbol(struct cell_draft *cell, u64 word)
{
	const struct frame *frame = cell__frame(cell, word);
	const struct symbol *symbol = frame__find_symbol(frame);
	/* As upstream has it: a caller shows its run-time address, a sample the DSO's own. */
	u64 address = word & FRAME_OF_CALLER ? frame->ip : frame__address(frame);
	size_t name_in_order = cell->order.len + 1;

	if (cell->style->show_addresses)
		strbuf__addf(&cell->text, "%-#18llx %c ", address,
			     frame->map ? frame->map->dso->origin : '!');
	cell__add_place(cell, cpumode__level(frame->cpumode), symbol, symbol ? symbol->start : 0,
			address);
	if (!cell__order_known_first(cell, symbol)) {
		cell->number = address;
		/* Addresses do not survive a rebuild, so pairing by name makes them one row. */
		if (!cell->style->pairs_builds)
			cell__order_by_number(cell, address);
		else if (frame->map && cell->is_beside_dso)
			order_by_dso(cell, frame->map->dso);
		return;
	}
	cell->number = symbol->start;
	cell__order_by_function(cell, symbol);
	if (cell->style->pairs_builds) {
		strbuf__set_len(&cell->text, cell->text.len - symbol->name_length);
		strbuf__addf(&cell->plain, "%s%s", cell->text.data,
			     cell->order.data + name_in_order);
		strbuf__add_str(&cell->text, symbol->goes_by_name ?
						     cell->order.data + name_in_order :
						     symbol__lasting_name(symbol));
	}
	if (symbol->inlined)
		strbuf__add_str(&cell->text, " (inlined)");
}

void cell__describe_cpu(struct cell_draft *cell, u64 cpu)
{
	strbuf__addf(&cell->text, "%.3d", (s32)cpu);
	cell__order_by_number(cell, cpu + 1);
}

/* One that changes its name stays one row, under the last. */
void cell__describe_task(struct cell_draft *cell, u64 word)
{
	s32 id = (s32)(word >> 32);

	strbuf__addf(&cell->text, "%7d:%s", id, comms__name(cell->profile->comms, (comm_id)word));
	cell__order_by_number(cell, (u64)((s64)id + 1));
	cell->number = cell->first_time;
	cell->replaces_text = true;
}

void cell__describe_source_line(struct cell_draft *cell, u64 word)
{
	const struct frame *frame = cell__frame(cell, word);
	const struct symbol *symbol = frame__find_symbol(frame);
	struct source_place place = *frame__place(frame);

	if (place.file_and_line)
		strbuf__add_str(&cell->text, place.file_and_line);
	else if (place.has_debug_info || !frame->map)
		strbuf__add_str(&cell->text, frame->kind == FRAME_MARKER ? symbol->name : "??:0");
	else if (symbol)
		strbuf__addf(&cell->text, "%s+%llu", symbol->name,
			     frame__address(frame) - symbol->start);
	else
		strbuf__addf(&cell->text, "%s[%llx]", frame->map->dso->short_name,
			     frame__address(frame));
	cell__order_by_text(cell, cell->text.data);
}
