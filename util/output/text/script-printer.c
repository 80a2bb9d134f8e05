#include "output/text/script-printer.h"

#include "base/log.h"
#include "model/session/trace-functions.h"

static bool is_page_fault(const struct evsel *evsel)
{
	return evsel__is(evsel, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS) ||
	       evsel__is(evsel, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN) ||
	       evsel__is(evsel, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

static void plan_text(struct script_printer *printer, struct event_plan *plan, struct evsel *evsel)
{
	u64 fields = field_request__resolve(&printer->options->fields, evsel, plan->has_stack);
	u64 code_fields = fields & (FIELDS_OF_CODE | FIELD_SRCLINE | FIELD_DSOFF);
	u64 branch_fields = fields & FIELDS_OF_BRANCHES;
	struct frame_styles *frames = &printer->frames;
	const char *name = evsel__name(evsel);
	size_t widest = 0;

	plan->fields = session__has_vm_states(printer->session) ? fields : fields & ~FIELD_VMSTATE;
	plan->has_stack &= (fields & FIELD_IP) != 0;
	plan->in_stack = frame_styles__get(frames, FRAME_IN_STACK, code_fields);
	plan->alone = frame_styles__get(frames, FRAME_ALONE, code_fields);
	/* Of several forms of branch, the first is printed. */
	plan->branch = frame_styles__get(frames, FRAME_OF_BRANCH,
					 (branch_fields & -branch_fields) |
						 (fields & (FIELD_DSO | FIELD_DSOFF)));
	plan->instruction =
		frame_styles__get(frames, FRAME_INSTRUCTION, fields & (FIELD_INSN | FIELD_INSNLEN));
	if (is_page_fault(evsel))
		plan->data = frame_styles__get(frames, FRAME_OF_DATA, code_fields);
	evlist__for_each(other, printer->session->evlist)
		widest = MAX(widest, strlen(evsel__name(other)));
	strbuf__add_right(&plan->label, name, strlen(name), widest);
	strbuf__add_str(&plan->label, ": ");
}

static void make_plan(struct script_printer *printer, struct event_plan *plan, struct evsel *evsel)
{
	plan->is_ready = true;
	plan->has_stack =
		!printer->options->hide_stacks && evsel__samples(evsel, PERF_SAMPLE_CALLCHAIN);
	if (printer->options->json)
		plan->alone = frame_styles__get(&printer->frames, FRAME_JSON, FIELDS_OF_CODE);
	else
		plan_text(printer, plan, evsel);
	if (evsel->format)
		session__name_trace_functions(printer->session, evsel);
	if (evsel->attr.type == PERF_TYPE_TRACEPOINT && !evsel->format)
		log_warning("%s lacks the format of %s, so its fields are not shown",
			    printer->session->reader.name, evsel__name(evsel));
}

const struct event_plan *script__plan(struct script_printer *printer, struct evsel *evsel)
{
	struct event_plan *plan;

	vec_extend_to(&printer->plans, evsel->index + 1, 0);
	plan = &printer->plans.items[evsel->index];
	if (unlikely(!plan->is_ready))
		make_plan(printer, plan, evsel);
	return plan;
}

const frame_id *script__stack(struct script_printer *printer, const struct event_plan *plan,
			      const struct session_event *event, size_t *depth)
{
	const str_vec *stop_symbols = &printer->options->stop_symbols;
	const u32_vec *frames = plan->has_stack ? session_event__stack(event) : NULL;

	if (!frames)
		return NULL;
	*depth = frames->len;
	for (size_t i = 0; stop_symbols->len && i < *depth; i++) {
		const struct symbol *symbol = session_event__frame(event, frames->items[i])->symbol;

		if (symbol && str_vec__contains(stop_symbols, symbol->name))
			*depth = i + 1;
	}
	return frames->items;
}

const char *script__source_text(struct script_printer *printer, const struct source_place *place)
{
	size_t known = printer->sources.files.len;
	struct source_file *file;
	u32 index;

	if (!place->file)
		return NULL;
	index = source_files__find(&printer->sources, place->file, place->folder,
				   &(struct annotate_options){ 0 },
				   &printer->session->options->symbols);
	file = &printer->sources.files.items[index];
	if (index == known && file->problem)
		log_warning("%s", file->problem->message);
	return source_file__indented_line(file, place->line);
}

u64 script__time(struct script_printer *printer, u64 time, bool *is_negative)
{
	const struct script_options *options = printer->options;
	u64 origin = printer->time_origin ? printer->time_origin : time;

	*is_negative = false;
	if (likely(!options->relative_time && !options->delta_time) || !time)
		return time;
	printer->time_origin = options->delta_time ? time : origin;
	*is_negative = time < origin;
	return *is_negative ? origin - time : time - origin;
}

void script_printer__forget_plans(struct script_printer *printer)
{
	vec_for_each(plan, &printer->plans)
		strbuf__free(&plan->label);
	vec_free(&printer->plans);
}

void script_printer__free(struct script_printer *printer)
{
	script_printer__forget_plans(printer);
	frame_styles__free(&printer->frames);
	source_files__free(&printer->sources);
	hashmap__free(&printer->latest_source_line);
	vec_free(&printer->source_lines);
}
