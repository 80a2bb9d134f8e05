/* The keys that apply to every recording. */
#include "analysis/hist/sort-key.h"

#include <endian.h>
#include <strings.h>

#include "analysis/hist/hists.h"
#include "binary/symbol/jitdump.h"
#include "binary/symbol/overloads.h"

static const struct sort_key *const tables[] = { common_sort_keys, sample_sort_keys,
						 trace_sort_keys,  code_sort_keys,
						 branch_sort_keys, memory_sort_keys };

const struct sort_key *sort_key__find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (const struct sort_key *key = tables[i]; key->name; key++) {
			if (strncasecmp(key->name, name, strlen(name)) == 0)
				return key;
		}
	}
	return NULL;
}

void sort_key__list(str_vec *names)
{
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (const struct sort_key *key = tables[i]; key->name; key++)
			vec_push(names, xstrdup(key->name));
	}
}

void sort_key__suggest(struct suggestion *suggestion)
{
	__cleanup(str_vec__free) str_vec names = { 0 };

	sort_key__list(&names);
	vec_for_each(name, &names)
		suggestion__offer(suggestion, *name);
}

/* A draft's order starts with the key's index. */
const struct sort_key *cell__key(const struct hists *hists, const struct cell_draft *cell)
{
	return hists->layout.keys.items[(u8)cell->order.data[0]];
}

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

/* Starts the order with a byte that puts what is unknown last. */
static bool order_known_first(struct cell_draft *cell, const void *known)
{
	strbuf__add_char(&cell->order, known ? 0 : 1);
	return known != NULL;
}

static const char *shown_dso_name(const struct hists *hists, const struct dso *dso)
{
	/* Its name holds a process id, which another run does not share. */
	if (hists->options->symbols_by_name &&
	    (dso->kind == DSO_JIT || jitdump__is_function_path(dso->path)))
		return "[JIT]";
	return hists->options->full_paths ? dso->long_name : dso->short_name;
}

void cell__describe_dso(struct hists *hists, u64 frame, struct cell_draft *cell)
{
	const struct dso *dso = frame__dso(machine__frame_at(hists->machine, (frame_id)frame));

	cell__describe_text(cell, order_known_first(cell, dso) ? shown_dso_name(hists, dso) :
								 "[unknown]");
}

void cell__describe_other_dso(struct hists *hists, u64 frame, struct cell_draft *cell)
{
	cell__describe_dso(hists, frame, cell);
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
	strbuf__add_str(&cell->text, symbol->name);
	if (address != symbol->start)
		strbuf__addf(&cell->text, "+%#llx", address - symbol->start);
}

void cell__describe_page_size(struct hists *hists, u64 size, struct cell_draft *cell)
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

void cell__order_by_function(struct hists *hists, struct cell_draft *cell,
			     const struct symbol *symbol)
{
	bool by_name = hists->options->symbols_by_name;

	cell__order_by_text(cell, by_name ? symbol__lasting_name(symbol) : symbol->name);
	cell__order_by_text(cell, shown_dso_name(hists, symbol->dso));
	if (by_name)
		return;
	/* The copies of an inlined function are one row. */
	cell__order_by_number(cell, symbol->inlined ? ~0ULL : symbol->start);
	if (symbol->inlined && symbol->mangled_name)
		cell__order_by_text(cell, symbol__lasting_name(symbol));
}

void cell__describe_symbol(struct hists *hists, u64 word, struct cell_draft *cell)
{
	const struct symbol *symbol = machine__symbol(hists->machine, (frame_id)word);
	const struct frame *frame = machine__frame_at(hists->machine, (frame_id)word);
	/* As upstream has it: a caller shows its run-time address, a sample the DSO's own. */
	u64 address = word & FRAME_OF_CALLER ? frame->ip : frame__address(frame);

	if (hists->options->show_addresses)
		strbuf__addf(&cell->text, "%-#18llx %c ", address,
			     frame->map ? frame->map->dso->origin : '!');
	cell__add_place(cell, cpumode__level(frame->cpumode), symbol, symbol ? symbol->start : 0,
			address);
	if (!order_known_first(cell, symbol)) {
		cell->number = address;
		/* Addresses do not survive a rebuild, so pairing by name makes them one row. */
		if (!hists->options->symbols_by_name)
			cell__order_by_number(cell, address);
		else if (frame->map && column_layout__has_key(&hists->layout, "dso"))
			cell__order_by_text(cell, shown_dso_name(hists, frame->map->dso));
		return;
	}
	if (hists->options->symbols_by_name) {
		strbuf__set_len(&cell->text, cell->text.len - strlen(symbol->name));
		strbuf__add_str(&cell->text, symbol__lasting_name(symbol));
	}
	if (symbol->inlined)
		strbuf__add_str(&cell->text, " (inlined)");
	cell->number = symbol->start;
	cell__order_by_function(hists, cell, symbol);
}

static u64 capture_comm(struct hists *hists, const struct hist_item *item)
{
	return item->event->thread->comm;
}

static void describe_comm(struct hists *hists, u64 comm, struct cell_draft *cell)
{
	cell__describe_text(cell, threads__comm_name(&hists->machine->threads, (comm_id)comm));
}

static u64 capture_thread(struct hists *hists, const struct hist_item *item)
{
	return pack_ids((u32)item->event->sample.tid, item->event->thread->comm);
}

/* A thread that changes its name stays one row, under the last. */
static void describe_thread(struct hists *hists, u64 word, struct cell_draft *cell)
{
	s32 tid = (s32)(word >> 32);

	strbuf__addf(&cell->text, "%7d:%s", tid,
		     threads__comm_name(&hists->machine->threads, (comm_id)word));
	cell__order_by_number(cell, (u64)((s64)tid + 1));
	cell->replaces_text = true;
}

u64 hist_item__cpu(struct hists *hists, const struct hist_item *item)
{
	return (u64)(s64)item->event->sample.cpu;
}

void cell__describe_cpu(struct hists *hists, u64 cpu, struct cell_draft *cell)
{
	strbuf__addf(&cell->text, "%.3d", (s32)cpu);
	cell__order_by_number(cell, cpu + 1);
}

static u64 capture_parent(struct hists *hists, const struct hist_item *item)
{
	return hists__parent_frame(hists, item->event);
}

static void describe_parent(struct hists *hists, u64 frame, struct cell_draft *cell)
{
	const struct symbol *parent =
		frame == NO_ID ? NULL : machine__symbol(hists->machine, (frame_id)frame);

	cell__describe_text(cell, order_known_first(cell, parent) ? parent->name : "[other]");
}

const struct sort_key common_sort_keys[] = {
	{ "pid", "    Pid:Command", .capture = capture_thread, .describe = describe_thread },
	{ "comm", "Command", .capture = capture_comm, .describe = describe_comm },
	{ "dso", "Shared Object", .describe = cell__describe_dso },
	{ "symbol", "Symbol", .describe = cell__describe_symbol, .ragged = true, .has_level = true,
	  .needs_symbols = true },
	{ "parent", "Parent symbol", .capture = capture_parent, .describe = describe_parent,
	  .needs_symbols = true },
	{ "cpu", "CPU", .capture = hist_item__cpu, .describe = cell__describe_cpu,
	  .right_aligned = true, .never_cut = true },
	{ .name = NULL },
};
