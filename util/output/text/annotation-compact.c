#include "output/text/annotation-compact.h"

#include "analysis/annotate/jump-arrows.h"
#include "base/text.h"
#include "output/text/annotation-text.h"
#include "output/text/table.h"

struct printer {
	struct output *out;
	const struct annotation *annotation;
	u32 margin;	  /* the width of all columns of counts */
	int offset_width; /* without its colon */
	bool *is_target;  /* by line */
};

static void print_title(const struct printer *printer)
{
	const struct annotation *annotation = printer->annotation;
	const struct perf_event_attr *attr = &annotation->table->leader->attr;
	const struct symbol *symbol = annotation->code.symbol;
	struct strbuf *text = &printer->out->text;
	struct table_total sum = { 0 };

	for (u32 event = 0; event < annotation->nr_events; event++) {
		sum.samples += annotation->sums[event].samples;
		sum.period += annotation->sums[event].period;
	}
	table__add_samples_title(text, annotation->hists, annotation->table, sum.samples);
	if (attr->freq)
		strbuf__addf(text, ", %llu Hz", (u64)attr->sample_freq);
	strbuf__addf(text, ", Event count (approx.): %llu, [percent: %s]\n%s() %s\n%s\n",
		     sum.period, percent_type__name(annotation->options->percent), symbol->name,
		     symbol->dso->long_name, annotation__column_heading(annotation));
}

static void print_prose(const struct printer *printer, const char *prose)
{
	prose = text_skip_space(prose);
	if (*prose)
		strbuf__fill(&printer->out->text, ' ',
			     printer->margin + (size_t)printer->offset_width + strlen(": "));
	strbuf__addf(&printer->out->text, "%s\n", prose);
}

/* A column is one narrower than in the other text, and has its blank at the end. */
static void print_counts(const struct printer *printer, u32 index)
{
	const struct annotation *annotation = printer->annotation;
	const struct table_total *counts = annotation__counts(annotation, index);

	for (u32 event = 0; event < annotation->nr_events; event++) {
		autofree char *count = annotation__count_text(annotation, counts, event);
		autofree char *column =
			xasprintf("%*s ", (int)annotation__column_width(annotation) - 2,
				  counts[event].samples ? text_skip_space(count) : "");

		annotation__add_heated(printer->out, annotation__percent(annotation, counts, event),
				       column);
	}
}

/* "jle 4011e2 <spin+0x4c>" becomes "jle 4c", and "call 401136 <leaf>" becomes "call leaf". */
static void add_with_short_target(struct strbuf *text, const struct annotation *annotation,
				  u32 index, const char *code)
{
	const struct instruction *instruction = &annotation->code.instructions.items[index];
	autofree char *address = xasprintf("%llx <", instruction->target);
	const char *start = instruction->has_target ? strstr(code, address) : NULL;
	const char *name = start ? start + strlen(address) : NULL;
	const char *end = name ? strrchr(name, '>') : NULL;

	if (!end) {
		strbuf__add_str(text, code);
		return;
	}
	/* LLVM's objdump puts that before an address. */
	if (start - code >= 2 && str_starts_with(start - 2, "0x"))
		start -= 2;
	strbuf__add(text, code, (size_t)(start - code));
	if (annotation__jump_target(annotation, index) != NO_ID)
		strbuf__addf(text, "%llx", instruction->target - annotation->code.start);
	else
		strbuf__add(text, name, (size_t)(end - name));
	strbuf__add_str(text, end + 1);
}

static void print_instruction(const struct printer *printer, u32 line, u32 index)
{
	const struct annotation *annotation = printer->annotation;
	u64 address = annotation->code.instructions.items[index].address;
	autofree char *code = annotation__instruction_text(annotation, index, 0);
	struct strbuf *text = &printer->out->text;

	print_counts(printer, index);
	if (annotation->is_source_only)
		strbuf__addf(text, "%*llu: ", printer->offset_width, address);
	else if (printer->is_target[line])
		strbuf__addf(text, "%*llx: ", printer->offset_width,
			     address - annotation->code.start);
	else
		strbuf__fill(text, ' ', (size_t)printer->offset_width + strlen(": "));
	strbuf__addf(text, "%s ", annotation__flow_mark(annotation, index, true));
	add_with_short_target(text, annotation, index, code);
	strbuf__add_char(text, '\n');
}

void annotation__print_compact(struct output *out, const struct annotation *annotation)
{
	const struct disassembly *code = &annotation->code;
	u64 last = vec_last(&code->instructions).address;
	autofree bool *is_target = xcalloc(annotation->lines.len, sizeof(bool));
	const struct printer printer = {
		out, annotation, (annotation__column_width(annotation) - 1) * annotation->nr_events,
		annotation->is_source_only ? snprintf(NULL, 0, " %llu", last) :
					     snprintf(NULL, 0, " %llx", last - code->start),
		is_target
	};

	for (u32 i = 0; i < code->instructions.len; i++) {
		u32 target = annotation__jump_target(annotation, i);

		if (target != NO_ID)
			is_target[target] = true;
	}
	print_title(&printer);
	if (!annotation->is_source_only) {
		strbuf__add_str(&out->text, "\n\n");
		print_prose(&printer, code->section);
		strbuf__add_char(&out->text, '\n');
	}
	print_prose(&printer, code->label);
	for (u32 i = 0; i < annotation->lines.len && output__relieve(out); i++) {
		const struct annotated_line *line = &annotation->lines.items[i];

		if (line->kind == LINE_INSTRUCTION)
			print_instruction(&printer, i, line->instruction);
		else if (line->kind == LINE_FUNCTION || annotation->options->source)
			print_prose(&printer, line->text);
	}
}
