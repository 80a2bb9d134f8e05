/* Chooses the records that script prints. */
#include "output/text/script.h"

#include "output/text/dump.h"
#include "output/text/record-text.h"
#include "output/text/script-json.h"
#include "output/text/script-text.h"

/* Past this, a worker forgets its frames and their text. */
#define MOST_FRAMES (16UL << 10)

struct script {
	struct tool tool;
	struct script_printer model;
	struct script_printer *printers[MOST_THREADS];
};

static struct script_printer *printer_of(struct script *script, struct worker *worker)
{
	struct script_printer *printer = script->printers[worker->index];

	if (unlikely(!printer)) {
		printer = script->printers[worker->index] = xmalloc(sizeof(*printer));
		*printer = script->model;
		printer->frames.table = &worker->resolver.table;
	}
	if (unlikely(worker->resolver.table.frames.len > MOST_FRAMES)) {
		resolver__free(&worker->resolver);
		frame_styles__forget_frames(&printer->frames);
	}
	printer->text = worker->text;
	return printer;
}

static void take_sample(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct script_printer *printer =
		printer_of(container_of(tool, struct script, tool), event->worker);
	const struct event_plan *plan = script__plan(printer, event->evsel);

	if (unlikely(printer->options->dump))
		dump__sample(printer->text, session, event);
	if (!script__wants(&session->options->filter, event))
		return;
	if (printer->options->json)
		script_json__sample(printer, plan, event);
	else if (plan->fields)
		script_text__sample(printer, plan, event);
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
	case RECORD_CALLCHAIN_DEFERRED:
		return show->deferred_chain;
	case RECORD_FINISHED_ROUND:
		return show->round;
	default:
		return false;
	}
}

/* Finds the thread that a record is about, and fills in what a missing sample id would say. */
static const struct thread *identify(struct session *session, struct session_event *event)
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
	return threads__find(threads, task.tid) ?:
		       threads__get(threads, task.tid ? task.pid : 0, task.tid);
}

void script__print_record(struct script_printer *printer, const struct session_event *event)
{
	struct session *session = printer->session;
	const int_vec *cpus = &session->options->cpus;
	struct session_event identified = *event;
	struct thread_snapshot thread;

	if (!is_shown(&printer->options->show, event->record->type))
		return;
	if (event->evsel) {
		if (cpus->len && event->sample.cpu >= 0 &&
		    !int_vec__contains(cpus, event->sample.cpu))
			return;
		thread = machine__snapshot(&session->machine, identify(session, &identified));
		identified.thread = &thread;
		script_text__heading(printer, script__plan(printer, event->evsel), &identified);
	}
	if (event->record->type == RECORD_CALLCHAIN_DEFERRED) {
		identified.worker = session->workers.list.items[0];
		script_text__deferred_chain(printer, script__plan(printer, event->evsel),
					    &identified);
		return;
	}
	record_text__name(printer->text, event->record->type);
	record_text__describe(printer->text, event);
}

static void take_record(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct script_printer *printer =
		printer_of(container_of(tool, struct script, tool), session->workers.list.items[0]);

	if (printer->options->dump)
		dump__record(printer->text, session, event, true);
	script__print_record(printer, event);
}

static u64 fields_in_use(const struct script_printer *printer)
{
	const struct script_options *options = printer->options;
	u64 fields = options->json ? FIELDS_OF_CODE : 0;

	evlist__for_each(evsel, printer->session->evlist)
		fields |= field_request__resolve(&options->fields, evsel, !options->hide_stacks);
	return fields;
}

static struct error *read_wall_clock(struct script_printer *printer)
{
	if (!features__wall_clock(printer->session->features, &printer->wall_clock))
		return error__context(wall_clock__missing(), "-F tod: %s",
				      printer->session->reader.name);
	return NULL;
}

/* A sample is printed in turn if its text depends on earlier ones, the machine or libtraceevent. */
static void settle_parallelism(struct tool *tool, struct session *session)
{
	struct script *script = container_of(tool, struct script, tool);
	const struct script_printer *model = &script->model;
	const struct script_options *options = model->options;

	/* The events may have changed, and all workers must pad their names alike. */
	for (size_t i = 0; tool->is_parallel && i < MOST_THREADS; i++) {
		if (script->printers[i])
			script_printer__forget_plans(script->printers[i]);
	}
	if (options->relative_time || options->delta_time ||
	    fields_in_use(model) & (FIELD_DATA_SRC | FIELD_CGROUP | FIELD_SRCCODE) ||
	    (options->json && evlist__sample_type(session->evlist) & PERF_SAMPLE_CGROUP))
		tool->is_parallel = false;
	evlist__for_each(evsel, session->evlist)
		tool->is_parallel &= evsel->attr.type != PERF_TYPE_TRACEPOINT;
}

struct error *script__run(struct session *session, const struct script_options *options,
			  struct output *out)
{
	autofree char *architecture = xstrdup(features__string(session->features, FEATURE_ARCH));
	bool shows_records = script_options__show_records(options);
	struct script script = {
		.tool = { .sample = take_sample,
			  .record = shows_records ? take_record : NULL,
			  .pause = settle_parallelism,
			  .is_parallel = !shows_records,
			  .out = out,
			  /* Rounds mean something only in the order of the file. */
			  .file_order = options->dump_unsorted || options->show.round,
			  .hide_progress = isatty(STDOUT_FILENO) },
		.model = { session, options, architecture,
			   .frames = { .show_kernel_path = options->show_kernel_path,
				       .hide_source_folders = options->hide_source_folders } },
	};
	u64 fields = fields_in_use(&script.model);
	struct error *error;

	if (!session__has_vm_states(session) &&
	    field_request__names(&options->fields, FIELD_VMSTATE))
		return error__remedy(error__new("-F vmstate: %s has no states of a Lua VM",
						session->reader.name),
				     "only a profile from misc.sysprof has them");
	if (fields & FIELD_TOD)
		TRY(read_wall_clock(&script.model));
	script.tool.frames.with_symbols =
		fields & (FIELD_SYM | FIELD_BRSTACKSYM) || options->stop_symbols.len;
	session->dispatcher.keeps_chains_apart = options->show.deferred_chain;
	error = session__run(session, &script.tool);
	for (size_t i = 0; i < MOST_THREADS; i++) {
		if (script.printers[i])
			script_printer__free(script.printers[i]);
		free(script.printers[i]);
	}
	return error;
}
