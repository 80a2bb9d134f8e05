#include "output/text/memory-dump.h"

#include "output/text/record-text.h"

struct memory_dump {
	struct tool tool;
	const struct memory_dump_style *style;
	const char *separator;
	struct output *out;
};

static void add_hex_field(const struct memory_dump *dump, u64 value, size_t width)
{
	strbuf__add_str(&dump->out->text, "0x");
	strbuf__add_hex(&dump->out->text, value, width, '0');
	strbuf__add_str(&dump->out->text, dump->separator);
}

static void print_access(struct tool *tool, struct session *session,
			 const struct session_event *event)
{
	const struct memory_dump *dump = container_of(tool, struct memory_dump, tool);
	const struct sample *sample = &event->sample;
	struct strbuf *out = &dump->out->text;
	const struct frame *leaf = session_event__frame(event, session_event__leaf(event));
	const struct symbol *symbol = leaf->symbol;
	const struct dso *dso = frame__dso(leaf);

	if (!filter__takes_frame(&session->options->filter, leaf))
		return;
	strbuf__add_signed(out, sample->pid, 0);
	strbuf__add_str(out, dump->separator);
	strbuf__add_signed(out, sample->tid, 0);
	strbuf__add_str(out, dump->separator);
	add_hex_field(dump, sample->ip, 0);
	add_hex_field(dump, sample->addr, 0);
	if (dump->style->physical_address)
		add_hex_field(dump, sample->details->physical_address, 16);
	if (dump->style->page_size) {
		page_size_text(out, sample->details->data_page_size);
		strbuf__add_str(out, dump->separator);
	}
	strbuf__add_decimal(out, sample->details->weight, 0, ' ');
	strbuf__add_str(out, dump->separator);
	add_hex_field(dump, sample->details->data_source, 0);
	strbuf__add_str(out, dso ? dso->long_name : "???");
	strbuf__add_char(out, ':');
	strbuf__add_str(out, symbol ? symbol->name : "???");
	strbuf__add_char(out, '\n');
}

struct error *memory_dump__run(struct session *session, const struct memory_dump_style *style,
			       struct output *out)
{
	struct memory_dump dump = {
		.tool = { .sample = print_access,
			  .out = out,
			  .frames.with_symbols = true,
			  .hide_progress = true },
		.style = style,
		.separator = style->separator ? style->separator : " ",
		.out = out,
	};

	if (!(evlist__sample_type(session->evlist) & (PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC)))
		return error__remedy(error__new("%s has no data addresses", session->reader.name),
				     "record with 'perf mem record' or 'perf record -d'");
	strbuf__addf(&out->text, "# PID, TID, IP, ADDR, %s%sLOCAL WEIGHT, DSRC, SYMBOL\n",
		     style->physical_address ? "PHYS ADDR, " : "",
		     style->page_size ? "DATA PAGE SIZE, " : "");
	return session__run(session, &dump.tool);
}
