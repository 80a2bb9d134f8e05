/* The sort keys of report --mem-mode, which looks at the data that a sample touched. */
#include "analysis/hist/sort-key.h"
#include "format/data/data-source.h"

#define CACHE_LINE_SIZE 64
/* Upstream leaves this much room after a name, for its offset. */
#define OFFSET_ROOM (ADDRESS_DIGITS + 2)

#define CPUMODE_BITS 3

struct physical_access {
	u64 address, cpumode;
};

static u64 capture_data_frame(const struct labelled *item)
{
	return session_event__data_frame(item->event, item->event->sample.addr);
}

static u64 capture_data(const struct labelled *item)
{
	return pack_ids(item->event->sample.cpumode, (frame_id)capture_data_frame(item));
}

static void add_frame(struct cell_draft *cell, u64 id, char level, bool by_offset)
{
	const struct symbol *symbol = frame__find_symbol(cell__frame(cell, id));
	const struct frame *frame = cell__frame(cell, id);
	u64 address = frame__address(frame);

	cell__add_place(cell, level, symbol, address, by_offset ? address : frame->ip);
	if (symbol)
		cell->width = LEVEL_WIDTH + symbol->name_length + OFFSET_ROOM + 1;
}

/* One address can be different things in different processes, so the text counts too. */
static void describe_data_symbol(struct cell_draft *cell, u64 word)
{
	add_frame(cell, word, cpumode__level((u8)(word >> 32)), false);
	cell__order_by_number(cell, cell__frame(cell, word)->ip);
	cell__order_by_text(cell, cell->text.data + LEVEL_WIDTH);
}

static u64 capture_code(const struct labelled *item)
{
	const struct session_event *event = item->event;

	return pack_ids(event->sample.cpumode,
			resolver__frame(&event->worker->resolver, event->thread,
					event->sample.cpumode | ADDRESS_IS_EXACT,
					event->sample.ip));
}

static u64 capture_cache_line(const struct labelled *item)
{
	const struct sample *sample = &item->event->sample;
	u64 line = sample->addr - sample->addr % CACHE_LINE_SIZE;

	return pack_ids((u32)sample->pid << CPUMODE_BITS | sample->cpumode,
			session_event__data_frame(item->event, line));
}

static void describe_cache_line(struct cell_draft *cell, u64 word)
{
	const struct frame *frame = cell__frame(cell, word);
	const struct dso *dso = frame__dso(frame);
	bool is_shared =
		frame->cpumode == PERF_RECORD_MISC_KERNEL || (dso && dso->kind == DSO_FILE);
	u8 cpumode = (word >> 32) & PERF_RECORD_MISC_CPUMODE_MASK;

	add_frame(cell, word, dso ? cpumode__level(cpumode) : (char)'X', true);
	cell__order_by_number(cell, cpumode);
	cell__order_by_text(cell, dso && is_shared ? dso->long_name : "");
	cell__order_by_number(cell, is_shared ? 0 : word >> (32 + CPUMODE_BITS));
	cell__order_by_number(cell, frame__address(frame));
}

static u64 capture_physical_address(const struct labelled *item)
{
	const struct sample *sample = &item->event->sample;
	struct physical_access access = { sample->details->physical_address, sample->cpumode };

	return intern__add(item->bytes, &access, sizeof(access));
}

static void describe_physical_address(struct cell_draft *cell, u64 word)
{
	const struct physical_access *access = intern__bytes(&cell->profile->bytes, (u32)word);

	cell__add_place(cell, cpumode__level((u8)access->cpumode), NULL, 0, access->address);
	cell__order_by_number(cell, access->address);
}

CAPTURE_DETAIL(capture_page_size, data_page_size)
CAPTURE_DETAIL(capture_source, data_source)

/* Sources that read the same are one row. */
static void describe_part(struct cell_draft *cell, void (*format)(struct strbuf *, u64), u64 source)
{
	format(&cell->text, source);
	cell__order_by_text(cell, strbuf__str(&cell->text));
}

#define DESCRIBE_PART(part)                                              \
	static void describe_##part(struct cell_draft *cell, u64 source) \
	{                                                                \
		describe_part(cell, data_source__##part, source);        \
	}

DESCRIBE_PART(locked)
DESCRIBE_PART(tlb)
DESCRIBE_PART(level)
DESCRIBE_PART(snoop)
DESCRIBE_PART(blocked)

#define SOURCE_KEY(name, heading, part, width)                                                 \
	{                                                                                      \
		name, heading, HIST_MEMORY, { capture_source, LABEL_NUMBER }, describe_##part, \
			.least_width = (width)                                                 \
	}

#define PLACE_KEY(name, heading, place, kind, text)                              \
	{                                                                        \
		name, heading, HIST_MEMORY, { place, kind }, text,               \
			.ragged = true, .needs_symbols = true, .has_level = true \
	}

const struct sort_key memory_sort_keys[] = {
	PLACE_KEY("symbol_daddr", "Data Symbol", capture_data, LABEL_FRAME, describe_data_symbol),
	{ "dso_daddr", "Data Object", HIST_MEMORY, .label = { capture_data_frame, LABEL_FRAME },
	  .describe = cell__describe_other_dso },
	{ "locked",
	  "Locked",
	  HIST_MEMORY,
	  { capture_source, LABEL_NUMBER },
	  describe_locked,
	  .ragged = true },
	SOURCE_KEY("tlb", "TLB access", tlb, 22),
	SOURCE_KEY("mem", "Memory access", level, 24),
	SOURCE_KEY("snoop", "Snoop", snoop, 12),
	{ "blocked",
	  "Blocked",
	  HIST_MEMORY,
	  { capture_source, LABEL_NUMBER },
	  describe_blocked,
	  .least_width = 10,
	  .ragged = true },
	PLACE_KEY("dcacheline", "Data Cacheline", capture_cache_line, LABEL_FRAME,
		  describe_cache_line),
	PLACE_KEY("symbol_iaddr", "Code Symbol", capture_code, LABEL_FRAME, describe_data_symbol),
	PLACE_KEY("phys_daddr", "Data Physical Address", capture_physical_address, LABEL_BYTES,
		  describe_physical_address),
	{ "data_page_size", "Data Page Size", HIST_MEMORY, .label.capture = capture_page_size,
	  .describe = cell__describe_page_size, .least_width = 22 },
	{ .name = NULL },
};
