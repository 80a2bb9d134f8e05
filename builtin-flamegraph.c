#include <errno.h>

#include "analysis/regress/folders.h"
#include "base/file.h"
#include "base/log.h"
#include "base/output-file.h"
#include "base/text.h"
#include "capture/signals.h"
#include "cli/command.h"
#include "cmd/record/scratch-recording.h"
#include "format/event/parse.h"
#include "output/flamegraph/flamegraph.h"
#include "output/flamegraph/open.h"

struct drawing {
	struct flame_request request;
	struct session_options session;
	const char *output, *format, *old_input;
	str_vec inputs;
	bool opens;

	/* With a command to run. */
	struct record_options record;
	struct record_result result;
	const char *kept_recording;
	bool call_graph_given;
};

static struct error *option_once(void *value, const char *argument)
{
	if (*(const char **)value)
		return error__new("it can be given only once");
	*(const char **)value = argument;
	return NULL;
}

static struct error *option_stacks(void *target, const char *argument)
{
	struct drawing *drawing = target;

	drawing->call_graph_given = true;
	return option_call_graph_mode(&drawing->record.call_graph, argument);
}

static struct error *settle_format(struct drawing *drawing)
{
	const char *dot = drawing->output ? strrchr(path_basename(drawing->output), '.') : NULL;
	const char *format = drawing->format ? drawing->format : dot ? dot + 1 : "html";

	if (strcasecmp(format, "svg") == 0)
		drawing->request.format = FLAME_SVG;
	else if (strcasecmp(format, "html") != 0 && strcasecmp(format, "htm") != 0)
		return drawing->format ?
			       error__new("the format is html or svg, not '%s'", format) :
			       error__remedy(error__new("'%s' ends in neither .html nor .svg",
							drawing->output),
					     "choose another name, or give --format");
	if (!drawing->output)
		drawing->output =
			drawing->request.format == FLAME_SVG ? "flamegraph.svg" : "flamegraph.html";
	return NULL;
}

static struct error *check_page_options(const struct drawing *drawing)
{
	const struct flame_request *request = &drawing->request;

	if (drawing->opens && str_equal(drawing->output, "-"))
		return error__new("--open needs a file, and the output is standard output");
	if (request->format == FLAME_SVG && (request->with_source || request->most_detail))
		return error__new("--source and --max-detail are for a page, not an SVG");
	if (request->with_source && drawing->old_input)
		return error__new("a comparison has no source lines, so --source cannot be given "
				  "with --diff");
	return NULL;
}

/* An event of the heap says what to draw, since those are all recorded together. */
static struct error *settle_events(struct drawing *drawing)
{
	struct record_options *record = &drawing->record;
	struct flame_request *request = &drawing->request;

	if (request->event && !heap_event__named(request->event))
		TRY(evlist__parse(&record->evlist, steal(request->event)));
	if (request->event && !record->heap_interval)
		TRY(option_heap(&record->heap_interval, NULL));
	if (!record->heap_interval)
		return NULL;
	request->first_event = heap_event__name(HEAP_ALLOCATED);
	return drawing->session.wall ? error__new("--wall draws only time, and not the heap") :
				       NULL;
}

static struct error *settle_recording(struct drawing *drawing, char **command)
{
	static const int output_to_stderr[] = { -1, STDERR_FILENO, -1 };
	struct record_options *record = &drawing->record;

	if (!*command &&
	    (record->frequency || drawing->call_graph_given || drawing->kept_recording))
		return error__new("-F, --call-graph and --keep need a command to record");
	if (!*command && record->runtimes.left_out)
		return error__new("--runtimes needs a command to record");
	if (!*command && record->heap_interval)
		return error__remedy(
			error__new("--heap needs a command to record"),
			"to draw a recording's heap, choose its event, such as -e heap-peak");
	if (!*command)
		return NULL;
	if (drawing->inputs.len)
		return error__new("-i cannot be given with a command to record ('%s')", *command);
	if (str_ends_with(*command, ".data") && access(*command, X_OK))
		return error__remedy(error__new("'%s' is not a command", *command),
				     "to draw a recording, name it with -i");
	if (drawing->kept_recording && (str_equal(drawing->kept_recording, "-") ||
					str_equal(drawing->kept_recording, drawing->output)))
		return error__new("--keep needs a file of its own");
	record->command = command;
	record->off_cpu = drawing->session.wall;
	record->sample.cpu = drawing->session.cpus.len;
	record->quiet = true; /* drawing warns of incomplete stacks itself */
	if (str_equal(drawing->output, "-"))
		record->command_stdio = output_to_stderr;
	TRY(settle_events(drawing));
	return record_options__check(record);
}

static bool parse_flamegraph_options(struct drawing *drawing, int argc, char **argv, int *status)
{
	struct session_options *session = &drawing->session;
	struct flame_request *request = &drawing->request;
	const struct option options[] = {
		OPT_CALLBACK(
			'i', "input", &drawing->inputs, "file|folder",
			"a recording, or a folder of them; may be repeated (default: perf.data)",
			option_path),
		OPT_STRING('o', "output", &drawing->output, "file",
			   "where to write, or - (default: flamegraph.html)"),
		OPT_STRING(0, "format", &drawing->format, "html|svg",
			   "what to write (default: as the output's name ends)"),
		OPT_CALLBACK(0, "diff", &drawing->old_input, "file|folder",
			     "colour by the change in cost since this recording", option_once),
		OPT_CALLBACK('e', "event", &request->event, "event",
			     "draw only this event; with a command, what to sample", option_once),
		OPT_FLAG(0, "inverted", &request->inverted, "start from the sampled functions"),
		OPT_STRING(
			0, "title", &request->title, "text",
			"the heading (default: the inputs, or the command without its arguments)"),
		OPT_FLAG(0, "open", &drawing->opens, "show it in the web browser"),
		OPT_FLAG(0, "source", &request->with_source,
			 "put the source text around the sampled lines in the page"),
		OPT_UINT(0, "max-detail", &request->most_detail, "n",
			 "merge what is too small to see above n samples or calls (default: "
			 "1500000)"),
		OPT_CALLBACK('F', "freq", &drawing->record.frequency, "hertz|max",
			     "with a command: samples a second (default: 4000)", option_frequency),
		OPT_CALLBACK(0, "call-graph", drawing, "mode[,size]",
			     "with a command: auto (the default), fp, dwarf or lbr", option_stacks),
		OPT_CALLBACK(0, "heap", &drawing->record.heap_interval, "[bytes]",
			     "with a command: draw its allocations, one in so many bytes (default: "
			     "512K)",
			     option_heap),
		OPTION_RUNTIMES(&drawing->record.runtimes),
		OPT_STRING(0, "keep", &drawing->kept_recording, "file",
			   "with a command: keep the recording there"),
		OPTION_WALL(session),
		OPTIONS_FILTERS(session, 'c', 'd', 'C'),
		OPTION_MAX_STACK(session),
		OPTIONS_SYMBOLS(session),
		OPTION_LUA_NAMES(session),
		OPTION_FORCE(session),
		OPT_FLAG('q', "quiet", &session->quiet, "print nothing but errors"),
		OPT_COUNT('v', "verbose", &session->verbose, "print diagnostics"),
		OPT_END,
	};
	const struct command_line line = {
		.name = "flamegraph",
		.usage = "flamegraph [<options>]\n"
			 "flamegraph [<options>] -- <command> [<arguments>]",
		.options = options,
		.stop_at_operand = true,
	};
	struct error *error;

	if (!options_parse(&line, &argc, argv, status))
		return false;
	session->takes_runtimes = session->adds_up_kinds = true;
	session->chosen_event = request->event;
	session->compares_runs = drawing->old_input != NULL;
	error = settle_format(drawing)		    ?:
			check_page_options(drawing) ?:
						      settle_recording(drawing, argv);
	*status = error ? options_usage_error(&line, error) : session_options__apply(session);
	return *status == 0;
}

static char *default_title(const struct drawing *drawing)
{
	STRBUF(title);

	if (drawing->old_input)
		strbuf__addf(&title, "%s → ", drawing->old_input);
	/* A graph is passed on, and arguments can be passwords. */
	if (drawing->record.command)
		strbuf__add_str(&title, drawing->record.command[0]);
	vec_for_each(input, &drawing->inputs)
		strbuf__addf(&title, "%s%s", input == drawing->inputs.items ? "" : ", ", *input);
	if (!drawing->record.command && !drawing->inputs.len)
		strbuf__add_str(&title, drawing->old_input ? "new" : "Flame graph");
	return strbuf__detach(&title);
}

static struct error *record_command(struct drawing *drawing, struct scratch_recording *scratch,
				    str_vec *recordings)
{
	struct stat kept, drawn;

	TRY(scratch_recording__make(scratch, &drawing->record, drawing->kept_recording,
				    &drawing->result));
	vec_push(recordings, xstrdup(drawing->record.output));
	/* Only now can it be told whether two spellings name one file. */
	if (stat(drawing->record.output, &kept) == 0 && stat(drawing->output, &drawn) == 0 &&
	    is_same_file(&kept, &drawn))
		return error__remedy(
			error__new("--keep and -o name the same file, %s", drawing->output),
			"it holds the recording; draw that with -i");
	return NULL;
}

static struct error *draw(struct drawing *drawing, struct output *out)
{
	__cleanup(scratch_recording__remove) struct scratch_recording scratch = { 0 };
	__cleanup(str_vec__free) str_vec recordings = { 0 };
	__cleanup(str_vec__free) str_vec old_recordings = { 0 };
	autofree char *title = default_title(drawing);
	struct flame_request request = drawing->request;
	__cleanup(warning_log__close) struct warning_log warnings;

	warning_log__open(&warnings);
	request.warnings = &warnings;
	if (drawing->old_input) {
		/* Found out now, and not after a long command. */
		if (!str_equal(drawing->old_input, "-") && access(drawing->old_input, R_OK))
			return error__system(errno, "cannot open %s", drawing->old_input);
		TRY(find_recordings(drawing->old_input, &old_recordings));
		request.old_recordings = &old_recordings;
	}
	TRY(find_all_recordings(&drawing->inputs, &recordings));
	if (drawing->record.command)
		TRY(record_command(drawing, &scratch, &recordings));
	request.recordings_name = scratch.path ? "the command's recording" : NULL;
	request.session = &drawing->session;
	request.recordings = &recordings;
	request.title = request.title ? request.title : title;
	return flamegraph__write(&request, out);
}

static struct error *write_file(struct drawing *drawing)
{
	struct output_file file;

	TRY(output_file__open(&file, drawing->output));
	TRY(output_file__close(&file, draw(drawing, &file.output)));
	if (!str_equal(drawing->output, "-"))
		log_status("[ perf flamegraph: wrote %s ]", drawing->output);
	return drawing->opens ? open_in_browser(drawing->output) : NULL;
}

static int run_flamegraph(int argc, char **argv)
{
	struct drawing drawing = { 0 };
	int status = error__report(option_call_graph_mode(&drawing.record.call_graph, "auto"),
				   EXIT_FAILED);

	if (!status && parse_flamegraph_options(&drawing, argc, argv, &status))
		status = error__report(write_file(&drawing), EXIT_FAILED);
	str_vec__free(&drawing.inputs);
	session_options__free(&drawing.session);
	record_options__free(&drawing.record);
	if (!status && drawing.result.stop_signal)
		die_of_signal(drawing.result.stop_signal);
	return status ? status : drawing.result.exit_status;
}

const struct command command_flamegraph = { "flamegraph", "Draw a flame graph, as HTML or SVG",
					    run_flamegraph };
