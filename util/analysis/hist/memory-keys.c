/* The sort keys of report --mem-mode, which looks at the data that a sample touched. */
#include "analysis/hist/hists.h"
#include "format/data/data-source.h"
#include "model/session/data-address.h"

#define CACHE_LINE_SIZE 64
/* Upstream leaves this much room after a name, for its offset. */
#define OFFSET_ROOM (ADDRESS_DIGITS + 2)

/* What a word of these keys stands for. */
struct access {
	u64 physical_address;
	frame_id frame;
	s32 pid;
	u64 cpumode;
};

static u64 keep_access(struct hists *hists, const struct hist_item *item, struct access access)
{
	access.cpumode = item->event->sample.cpumode;
	return intern__add(&hists->captured, &access, sizeof(access));
}

static u64 capture_data_frame(struct hists *hists, const struct hist_item *item)
{
	return session__data_frame(hists->session, item->event, item->event->sample.addr);
}

static u64 capture_data(struct hists *hists, const struct hist_item *item)
{
	return pack_ids(item->event->sample.cpumode, (frame_id)capture_data_frame(hists, item));
}

static void add_frame(struct hists *hists, frame_id id, char level, bool by_offset,
		      struct cell_draft *cell)
{
	const struct symbol *symbol = machine__symbol(hists->machine, id);
	const struct frame *frame = machine__frame_at(hists->machine, id);
	u64 address = frame__address(frame);

	cell__add_place(cell, level, symbol, address, by_offset ? address : frame->ip);
	if (symbol)
		cell->width = LEVEL_WIDTH + symbol->name_length + OFFSET_ROOM + 1;
}

/* One address can be different things in different processes, so the text counts too. */
static void describe_data_symbol(struct hists *hists, u64 word, struct cell_draft *cell)
{
	add_frame(hists, (frame_id)word, cpumode__level((u8)(word >> 32)), false, cell);
	cell__order_by_number(cell, machine__frame_at(hists->machine, (frame_id)word)->ip);
	cell__order_by_text(cell, cell->text.data + LEVEL_WIDTH);
}

static u64 capture_code(struct hists *hists, const struct hist_item *item)
{
	return pack_ids(item->event->sample.cpumode, session__leaf(hists->session, item->event));
}

static u64 capture_cache_line(struct hists *hists, const struct hist_item *item)
{
	const struct sample *sample = &item->event->sample;
	u64 line = sample->addr - sample->addr % CACHE_LINE_SIZE;

	return keep_access(
		hists, item,
		(struct access){ .frame = session__data_frame(hists->session, item->event, line),
				 .pid = sample->pid });
}

static void describe_cache_line(struct hists *hists, u64 word, struct cell_draft *cell)
{
	const struct access *access = intern__bytes(&hists->captured, (u32)word);
	struct frame frame = *machine__frame_at(hists->machine, access->frame);
	const struct dso *dso = frame__dso(&frame);
	bool is_shared = frame.cpumode == PERF_RECORD_MISC_KERNEL || (dso && dso->kind == DSO_FILE);

	add_frame(hists, access->frame, dso ? cpumode__level((u8)access->cpumode) : (char)'X', true,
		  cell);
	cell__order_by_number(cell, access->cpumode);
	cell__order_by_text(cell, dso && is_shared ? dso->long_name : "");
	cell__order_by_number(cell, is_shared ? 0 : (u32)access->pid);
	cell__order_by_number(cell, frame__address(&frame));
}

static u64 capture_physical_address(struct hists *hists, const struct hist_item *item)
{
	u64 address = item->event->sample.details->physical_address;

	return keep_access(hists, item, (struct access){ .physical_address = address });
}

static void describe_physical_address(struct hists *hists, u64 word, struct cell_draft *cell)
{
	const struct access *access = intern__bytes(&hists->captured, (u32)word);

	cell__add_place(cell, cpumode__level((u8)access->cpumode), NULL, 0,
			access->physical_address);
	cell__order_by_number(cell, access->physical_address);
}

CAPTURE_DETAIL(capture_page_size, data_page_size)
CAPTURE_DETAIL(capture_source, data_source)

/* Sources that read the same are one row. */
static void describe_part(struct cell_draft *cell, void (*format)(struct strbuf *, u64), u64 source)
{
	format(&cell->text, source);
	cell__order_by_text(cell, strbuf__str(&cell->text));
}

#define DESCRIBE_PART(part)                                                                   \
	static void describe_##part(struct hists *hists, u64 source, struct cell_draft *cell) \
	{                                                                                     \
		describe_part(cell, data_source__##part, source);                             \
	}

DESCRIBE_PART(locked)
DESCRIBE_PART(tlb)
DESCRIBE_PART(level)
DESCRIBE_PART(snoop)
DESCRIBE_PART(blocked)

#define SOURCE_KEY(name, heading, part, width)                               \
	{                                                                    \
		name, heading, HIST_MEMORY, capture_source, describe_##part, \
			.least_width = (width)                               \
	}

#define PLACE_KEY(name, heading, place, text)                                                   \
	{                                                                                       \
		name, heading, HIST_MEMORY, place, text, .ragged = true, .needs_symbols = true, \
							 .has_level = true                      \
	}

const struct sort_key memory_sort_keys[] = {
	PLACE_KEY("symbol_daddr", "Data Symbol", capture_data, describe_data_symbol),
	{ "dso_daddr", "Data Object", HIST_MEMORY, .capture = capture_data_frame,
	  .describe = cell__describe_other_dso },
	{ "locked", "Locked", HIST_MEMORY, capture_source, describe_locked, .ragged = true },
	SOURCE_KEY("tlb", "TLB access", tlb, 22),
	SOURCE_KEY("mem", "Memory access", level, 24),
	SOURCE_KEY("snoop", "Snoop", snoop, 12),
	{ "blocked", "Blocked", HIST_MEMORY, capture_source, describe_blocked, .least_width = 10,
	  .ragged = true },
	PLACE_KEY("dcacheline", "Data Cacheline", capture_cache_line, describe_cache_line),
	PLACE_KEY("symbol_iaddr", "Code Symbol", capture_code, describe_data_symbol),
	PLACE_KEY("phys_daddr", "Data Physical Address", capture_physical_address,
		  describe_physical_address),
	{ "data_page_size", "Data Page Size", HIST_MEMORY, .capture = capture_page_size,
	  .describe = cell__describe_page_size, .least_width = 22 },
	{ .name = NULL },
};
