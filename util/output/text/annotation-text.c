#include "output/text/annotation-text.h"

#include "analysis/annotate/jump-arrows.h"
#include "output/text/heap-amount.h"
#include "output/text/table.h"

#define TAB_WIDTH 8
#define PERCENT_WIDTH 8
#define BYTES_WIDTH 24
#define RULE_OVERHANG 4
#define RED "\033[31m"
#define GREEN "\033[32m"
#define BLUE "\033[34m"
#define MAGENTA "\033[35m"

struct printer {
	struct output *out;
	const struct annotation *annotation;
	u32 margin; /* the width of all columns of counts */
	bool summary;
	u32 latest_srcline; /* that was named beside an instruction */
	struct jump_arrows arrows;
};

static bool adds_amounts(const struct annotation *annotation)
{
	return hist_table__is_of_heap(annotation->table) &&
	       annotate_options__unit(annotation->options) == UNIT_PERCENT;
}

u32 annotation__column_width(const struct annotation *annotation)
{
	if (adds_amounts(annotation))
		return PERCENT_WIDTH + HEAP_AMOUNT_WIDTH;
	return annotate_options__unit(annotation->options) == UNIT_PERIOD ? 12 : PERCENT_WIDTH;
}

const char *annotation__column_heading(const struct annotation *annotation)
{
	static const char *const headings[] = { "Percent", "Samples", "Period" };

	if (adds_amounts(annotation))
		return evsel__is_bytes(annotation->table->leader) ? "Percent      Bytes" :
								    "Percent      Calls";
	return headings[annotate_options__unit(annotation->options)];
}

char *annotation__count_text(const struct annotation *annotation, const struct table_total *counts,
			     u32 event)
{
	enum annotate_unit unit = annotate_options__unit(annotation->options);
	int width = (int)annotation__column_width(annotation) - 1;

	if (adds_amounts(annotation))
		return xasprintf(
			" %*.2f %*s", PERCENT_WIDTH - 1,
			annotation__percent(annotation, counts, event), HEAP_AMOUNT_WIDTH - 1,
			counts->period ? heap_amount(annotation->table, counts->period).text : "");
	if (unit == UNIT_PERCENT)
		return xasprintf(" %*.2f", width, annotation__percent(annotation, counts, event));
	return xasprintf(" %*llu", width,
			 unit == UNIT_PERIOD ? counts[event].period : counts[event].samples);
}

static int hex_digits(u64 number)
{
	return snprintf(NULL, 0, "%llx", number);
}

char *annotation__address_text(const struct annotation *annotation, u64 address)
{
	u64 last = vec_last(&annotation->code.instructions).address;

	if (annotation->is_source_only)
		return xasprintf("%*llu:", snprintf(NULL, 0, "%llu", last), address);
	return xasprintf("%*llx:", hex_digits(last), address);
}

char *annotation__instruction_text(const struct annotation *annotation, u32 index, int indent)
{
	const struct instruction *shown = &annotation->code.instructions.items[index];

	if (annotation->options->raw_bytes && !annotation->is_source_only)
		return xasprintf("%*s%-*s %s", indent, "", BYTES_WIDTH - 1, shown->bytes,
				 shown->text);
	return xasprintf("%*s%s", indent, "", shown->text);
}

const char *annotation__flow_mark(const struct annotation *annotation, u32 index, bool in_unicode)
{
	const struct instruction *instruction = &annotation->code.instructions.items[index];

	if (instruction->flow == FLOW_ON)
		return " ";
	if (instruction->flow == FLOW_RETURN)
		return in_unicode ? "←" : "<";
	if (annotation__jump_target(annotation, index) == NO_ID)
		return in_unicode ? "→" : ">";
	if (instruction->target <= instruction->address)
		return in_unicode ? "↑" : "^";
	return in_unicode ? "↓" : "v";
}

/* @color may be NULL. */
static void add_colored(struct output *out, const char *color, const char *text)
{
	if (out->color && color)
		strbuf__addf(&out->text, "%s%s\033[m", color, text);
	else
		strbuf__add_str(&out->text, text);
}

static const char *color_of(double percent)
{
	return percent >= RED_FROM_PERCENT ? RED : percent > GREEN_FROM_PERCENT ? GREEN : NULL;
}

void annotation__add_heated(struct output *out, double percent, const char *text)
{
	add_colored(out, color_of(percent), text);
}

static void print_summary(const struct printer *printer)
{
	const struct annotation *annotation = printer->annotation;
	struct output *out = printer->out;
	autovec u32_vec ranked = annotation__rank_srclines(annotation);

	strbuf__addf(&out->text,
		     "\nSorted summary for file %s\n"
		     "----------------------------------------------\n\n",
		     annotation->code.symbol->dso->long_name);
	vec_for_each(index, &ranked) {
		const struct sampled_srcline *srcline = &annotation->srclines.items[*index];

		if (annotation__heat(annotation, srcline->counts) <= GREEN_FROM_PERCENT)
			continue;
		for (u32 event = 0; event < annotation->nr_events; event++) {
			double percent = annotation__percent(annotation, srcline->counts, event);
			autofree char *share = xasprintf(" %7.2f", percent);

			annotation__add_heated(out, percent, share);
		}
		strbuf__addf(&out->text, " %s\n", srcline->name);
	}
}

static void print_title(const struct printer *printer)
{
	const struct annotation *annotation = printer->annotation;
	const struct dso *dso = annotation->code.symbol->dso;
	struct strbuf *text = &printer->out->text;
	size_t start = text->len;

	strbuf__addf(text, " %-*s|\tSource code%s of %s for ", (int)printer->margin,
		     annotation__column_heading(annotation),
		     annotation->is_source_only ? "" : " & Disassembly",
		     annotation->options->full_paths ? dso->long_name : dso->short_name);
	hist_table__add_event_names(text, annotation->hists, annotation->table);
	strbuf__addf(text, " (%llu samples, percent: %s)\n", annotation->sums[0].samples,
		     percent_type__name(annotation->options->percent));
	strbuf__fill(text, '-', text->len - start + RULE_OVERHANG);
	strbuf__add_char(text, '\n');
}

static void print_arrows(const struct printer *printer, u32 line)
{
	struct arrow_cell cells[MOST_LANES + 1];

	if (!printer->arrows.nr_lanes)
		return;
	jump_arrows__draw(&printer->arrows, line, cells);
	strbuf__add_char(&printer->out->text, ' ');
	for (u32 i = 0; i <= printer->arrows.nr_lanes; i++)
		strbuf__add_str(&printer->out->text, arrow_piece__text(cells[i].piece, false));
}

/* @line is NO_ID for a heading, and @number is 0 for what is not in a source file. */
static void print_prose(const struct printer *printer, u32 line, u32 number, const char *prose)
{
	struct strbuf *text = &printer->out->text;

	strbuf__addf(text, "%*s :", (int)printer->margin, "");
	if (line != NO_ID)
		print_arrows(printer, line);
	if (*prose && number)
		strbuf__addf(text, " %-4u %s", number, prose);
	else if (*prose)
		strbuf__addf(text, "      %s", prose);
	strbuf__add_char(text, '\n');
}

static void print_instruction(struct printer *printer, u32 line, u32 index)
{
	const struct annotation *annotation = printer->annotation;
	const struct table_total *counts = annotation__counts(annotation, index);
	u64 address = annotation->code.instructions.items[index].address;
	u32 srcline = annotation->origins.items[index].srcline;
	autofree char *number = annotation__address_text(annotation, address);
	autofree char *place = xasprintf("  %s", number);
	autofree char *code = annotation__instruction_text(
		annotation, index,
		annotation->is_source_only ? 1 : TAB_WIDTH - (hex_digits(address) + 1) % TAB_WIDTH);
	struct output *out = printer->out;

	for (u32 event = 0; event < annotation->nr_events; event++) {
		autofree char *count = annotation__count_text(annotation, counts, event);

		annotation__add_heated(out, annotation__percent(annotation, counts, event), count);
	}
	strbuf__add_str(&out->text, " :");
	print_arrows(printer, line);
	strbuf__add_char(&out->text, ' ');
	add_colored(out, MAGENTA, place);
	add_colored(out, BLUE, code);
	if (printer->summary && !annotation->is_source_only && srcline != NO_ID &&
	    srcline != printer->latest_srcline &&
	    annotation__heat(annotation, counts) > GREEN_FROM_PERCENT) {
		strbuf__addf(&out->text, " // %s", annotation->srclines.items[srcline].name);
		printer->latest_srcline = srcline;
	}
	strbuf__add_char(&out->text, '\n');
}

void annotation__print(struct output *out, const struct annotation *annotation, bool summary)
{
	const struct disassembly *code = &annotation->code;
	const char *const headings[] = { "", "", "", code->section, "", code->label };
	struct printer printer = {
		.out = out,
		.annotation = annotation,
		.margin = annotation__column_width(annotation) * annotation->nr_events,
		.summary = summary,
		.latest_srcline = NO_ID,
	};

	if (annotation->options->jump_arrows)
		jump_arrows__lay_out(&printer.arrows, annotation, MOST_LANES);
	if (summary)
		print_summary(&printer);
	print_title(&printer);
	if (annotation->is_source_only)
		print_prose(&printer, NO_ID, 0, code->label);
	for (size_t i = 0; !annotation->is_source_only && i < ARRAY_SIZE(headings); i++)
		print_prose(&printer, NO_ID, 0, headings[i]);
	for (u32 i = 0; i < annotation->lines.len && output__relieve(out); i++) {
		const struct annotated_line *line = &annotation->lines.items[i];

		if (line->kind == LINE_INSTRUCTION)
			print_instruction(&printer, i, line->instruction);
		else if (line->kind == LINE_FUNCTION || annotation->options->source)
			print_prose(&printer, i, line->number, line->text);
	}
	jump_arrows__free(&printer.arrows);
}
