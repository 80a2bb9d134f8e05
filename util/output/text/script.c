/* Chooses the records that script prints, and plans how. */
#include "base/log.h"
#include "model/session/trace-functions.h"
#include "output/text/dump.h"
#include "output/text/record-text.h"
#include "output/text/script-printer.h"

static bool is_page_fault(const struct evsel *evsel)
{
	return evsel__is(evsel, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS) ||
	       evsel__is(evsel, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN) ||
	       evsel__is(evsel, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

static void plan_text(struct script_printer *printer, struct event_plan *plan, struct evsel *evsel)
{
	u32 fields = field_request__resolve(&printer->options->fields, evsel, plan->has_stack);
	u32 code_fields = fields & (FIELDS_OF_CODE | FIELD_SRCLINE);
	u32 branch_fields = fields & FIELDS_OF_BRANCHES;
	struct frame_styles *frames = &printer->frames;
	const char *name = evsel__name(evsel);
	size_t widest = 0;

	plan->fields = printer->session->sysprof ? fields : fields & ~FIELD_VMSTATE;
	plan->has_stack &= (fields & FIELD_IP) != 0;
	plan->in_stack = frame_styles__get(frames, FRAME_IN_STACK, code_fields);
	plan->alone = frame_styles__get(frames, FRAME_ALONE, code_fields);
	/* Of several forms of branch, the first is printed. */
	plan->branch = frame_styles__get(frames, FRAME_OF_BRANCH,
					 (branch_fields & -branch_fields) | (fields & FIELD_DSO));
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
	session__name_trace_functions(printer->session, evsel);
	if (evsel->attr.type == PERF_TYPE_TRACEPOINT && !evsel->format)
		log_warning("%s lacks the format of %s, so its fields are not shown",
			    printer->session->reader.name, evsel__name(evsel));
}

static inline const struct event_plan *plan_of(struct script_printer *printer, struct evsel *evsel)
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
	struct machine *machine = &printer->session->machine;
	stack_id stack = plan->has_stack ? session__stack(printer->session, event) : NO_ID;
	const frame_id *frames;

	if (stack == NO_ID)
		return NULL;
	frames = machine__stack_frames(machine, stack, depth);
	for (size_t i = 0; stop_symbols->len && i < *depth; i++) {
		const struct symbol *symbol = machine__symbol(machine, frames[i]);

		if (symbol && str_vec__contains(stop_symbols, symbol->name))
			*depth = i + 1;
	}
	return frames;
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

static inline bool is_wanted(struct session *session, const struct session_event *event)
{
	const struct sample_filter *filter = &session->options->filter;
	const struct thread *thread = event->thread;

	if ((filter->pids.len || filter->tids.len) &&
	    !filter__takes_task(filter, thread->pid, thread->tid))
		return false;
	if (filter->comms.len &&
	    !filter__takes_comm(filter,
				threads__comm_name(&session->machine.threads, thread->comm)))
		return false;
	return (!filter->dsos.len && !filter__looks_at_symbols(filter)) ||
	       filter__takes_frame(filter, &session->machine, session__leaf(session, event));
}

static void take_sample(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct script_printer *printer = container_of(tool, struct script_printer, tool);
	const struct event_plan *plan = plan_of(printer, event->evsel);

	if (unlikely(printer->options->dump))
		dump__sample(&printer->out->text, session, event);
	if (is_wanted(session, event)) {
		if (printer->options->json)
			script_json__sample(printer, plan, event);
		else if (plan->fields)
			script_text__sample(printer, plan, event);
	}
	if (!output__relieve(printer->out))
		session->stop = true;
}

static bool is_shown(const struct shown_records *show, u32 type)
{
	switch (type) {
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return show->task;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return show->mmap;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return show->context_switch;
	case PERF_RECORD_NAMESPACES:
		return show->namespaces;
	case PERF_RECORD_CGROUP:
		return show->cgroup;
	case PERF_RECORD_LOST:
		return show->lost;
	case PERF_RECORD_KSYMBOL:
		return show->bpf || show->text_poke;
	case PERF_RECORD_BPF_EVENT:
		return show->bpf;
	case PERF_RECORD_TEXT_POKE:
		return show->text_poke;
	case RECORD_FINISHED_ROUND:
		return show->round;
	default:
		return false;
	}
}

/* Finds the thread that a record is about, and fills in what a missing sample id would say. */
static void identify(struct session *session, struct session_event *event)
{
	struct thread_table *threads = &session->machine.threads;
	struct task_record task = { .pid = event->sample.pid, .tid = event->sample.tid };
	struct cursor body = record__body(event->record);

	switch (event->record->type) {
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		record__decode_task(event->record, &task);
		break;
	case PERF_RECORD_COMM:
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_NAMESPACES:
		task.pid = (s32)cursor__u32(&body);
		task.tid = (s32)cursor__u32(&body);
		break;
	default:
		break;
	}
	if (!event->evsel->attr.sample_id_all) {
		event->sample.pid = task.pid;
		event->sample.tid = task.tid;
		event->sample.time = task.time;
		event->sample.cpu = 0;
	}
	event->thread = threads__find(threads, task.tid);
	if (!event->thread)
		event->thread = threads__get(threads, task.tid ? task.pid : 0, task.tid);
}

static void print_record(struct script_printer *printer, const struct session_event *event)
{
	const int_vec *cpus = &printer->session->options->cpus;
	struct session_event identified = *event;

	if (event->evsel) {
		if (cpus->len && event->sample.cpu >= 0 &&
		    !int_vec__contains(cpus, event->sample.cpu))
			return;
		identify(printer->session, &identified);
		script_text__heading(printer, plan_of(printer, event->evsel), &identified);
	}
	record_text__name(&printer->out->text, event->record->type);
	record_text__describe(&printer->out->text, event);
}

static void take_record(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct script_printer *printer = container_of(tool, struct script_printer, tool);

	if (printer->options->dump)
		dump__record(&printer->out->text, session, event, true);
	if (is_shown(&printer->options->show, event->record->type))
		print_record(printer, event);
	if (!output__relieve(printer->out))
		session->stop = true;
}

static u32 fields_in_use(const struct script_printer *printer)
{
	const struct script_options *options = printer->options;
	u32 fields = options->json ? FIELDS_OF_CODE : 0;

	evlist__for_each(evsel, printer->session->evlist)
		fields |= field_request__resolve(&options->fields, evsel, !options->hide_stacks);
	return fields;
}

static struct error *read_wall_clock(struct script_printer *printer)
{
	struct cursor clock = features__cursor(printer->session->features, FEATURE_CLOCK_DATA);
	u64 time_of_day;

	cursor__take(&clock, 2 * sizeof(u32)); /* a version and the clock's id */
	time_of_day = cursor__u64(&clock);
	printer->wall_clock_offset = time_of_day - cursor__u64(&clock);
	if (clock.failed)
		return error__remedy(
			error__new("-F tod: %s does not relate its clock to the time of day",
				   printer->session->reader.name),
			"record with -k monotonic");
	return NULL;
}

struct error *script__run(struct session *session, const struct script_options *options,
			  struct output *out)
{
	autofree char *architecture = xstrdup(features__string(session->features, FEATURE_ARCH));
	struct script_printer printer = {
		.tool = { .sample = take_sample,
			  .record = take_record,
			  .reads_every_stack = true,
			  /* Rounds mean something only in the order of the file. */
			  .file_order = options->dump_unsorted || options->show.round,
			  .hide_progress = isatty(STDOUT_FILENO) },
		.session = session,
		.options = options,
		.out = out,
		.frames = { .machine = &session->machine,
			    .show_kernel_path = options->show_kernel_path },
		.architecture = architecture,
	};
	u32 fields = fields_in_use(&printer);
	struct error *error;

	if (!session->sysprof && field_request__names(&options->fields, FIELD_VMSTATE))
		return error__remedy(error__new("-F vmstate: %s has no states of a Lua VM",
						session->reader.name),
				     "only a profile from misc.sysprof has them");
	if (fields & FIELD_TOD)
		TRY(read_wall_clock(&printer));
	printer.tool.wants_symbols = fields & (FIELD_SYM | FIELD_BRSTACKSYM);
	error = session__run(session, &printer.tool);
	vec_for_each(plan, &printer.plans)
		strbuf__free(&plan->label);
	vec_free(&printer.plans);
	frame_styles__free(&printer.frames);
	return error;
}
