#include "output/text/memory-dump.h"

#include "output/text/record-text.h"

struct memory_dump {
	struct tool tool;
	const struct memory_dump_style *style;
};

static void print_access(struct tool *tool, struct session *session,
			 const struct session_event *event)
{
	const struct memory_dump *dump = container_of(tool, struct memory_dump, tool);
	const struct sample *sample = &event->sample;
	const char *gap = dump->style->separator ?: " ";
	struct strbuf *out = &tool->out->text;
	const struct frame *leaf = session_event__frame(event, session_event__leaf(event));
	const struct symbol *symbol = leaf->symbol;
	const struct dso *dso = frame__dso(leaf);

	if (!filter__takes_frame(&session->options->filter, leaf))
		return;
	strbuf__addf(out, "%d%s%d%s", sample->pid, gap, sample->tid, gap);
	strbuf__addf(out, "0x%llx%s0x%llx%s", sample->ip, gap, sample->addr, gap);
	if (dump->style->physical_address)
		strbuf__addf(out, "0x%016llx%s", sample->details->physical_address, gap);
	if (dump->style->page_size) {
		page_size_text(out, sample->details->data_page_size);
		strbuf__add_str(out, gap);
	}
	strbuf__addf(out, "%llu%s0x%llx%s", sample->details->weight, gap,
		     sample->details->data_source, gap);
	strbuf__addf(out, "%s:%s\n", dso ? dso->long_name : "???", symbol ? symbol->name : "???");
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
	};

	if (!(evlist__sample_type(session->evlist) & (PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC)))
		return error__remedy(error__new("%s has no data addresses", session->reader.name),
				     "record with 'perf mem record' or 'perf record -d'");
	strbuf__addf(&out->text, "# PID, TID, IP, ADDR, %s%sLOCAL WEIGHT, DSRC, SYMBOL\n",
		     style->physical_address ? "PHYS ADDR, " : "",
		     style->page_size ? "DATA PAGE SIZE, " : "");
	return session__run(session, &dump.tool);
}
