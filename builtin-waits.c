#include "base/text.h"
#include "capture/signals.h"
#include "cli/command.h"
#include "cli/pager.h"
#include "cmd/record/scratch-recording.h"
#include "output/text/waits-text.h"

#define USUAL_ROWS 5
/* Each takes several lines. */
#define USUAL_STALLS 3
#define MOST_STALLS 10000

struct waits_request {
	struct session_options session;
	struct record_options record;
	struct record_result result;
	const char *kept_recording;
	u32 rows;
	bool json, with_idle;
};

static struct error *settle(struct waits_request *request, char **command)
{
	static const int output_to_stderr[] = { -1, STDERR_FILENO, -1 };
	struct record_options *record = &request->record;

	if (!*command &&
	    (request->kept_recording || record->frequency || record->runtimes.left_out))
		return error__new("-F, --keep and --runtimes need a command to record");
	if (!*command)
		return NULL;
	if (request->session.input)
		return error__new("-i cannot be given with a command to record ('%s')", *command);
	if (str_ends_with(*command, ".data") && access(*command, X_OK))
		return error__remedy(error__new("'%s' is not a command", *command),
				     "to read a recording, name it with -i");
	if (request->kept_recording && str_equal(request->kept_recording, "-"))
		return error__new("--keep needs a file");
	record->command = command;
	record->off_cpu = true;
	record->quiet = true; /* reading warns of incomplete stacks */
	record->command_stdio = request->json ? output_to_stderr : NULL;
	return record_options__check(record);
}

static struct error *print(const struct waits_request *request, const char *path)
{
	__cleanup(session__close) struct session session = { 0 };
	__cleanup(wait_history__free) struct wait_history history = { 0 };
	__cleanup(wait_summary__free) struct wait_summary summary = { 0 };
	struct screen screen;

	TRY(session__open(&session, &request->session, path));
	TRY(wait_history__read(&history, &session));
	wait_summary__init(
		&summary, &history,
		(struct summary_request){ MIN(request->rows ?: USUAL_STALLS, MOST_STALLS),
					  request->with_idle, &request->session.filter });
	if (!summary.threads.len)
		return error__new("%s has no thread to show", session.reader.name);
	screen__open(&screen, TRISTATE_NO);
	if (request->json)
		waits_json__print(&screen.out.text, &summary);
	else
		waits_text__print(&screen.out.text, &summary, request->rows ?: USUAL_ROWS);
	return screen__close(&screen);
}

static struct error *record_and_print(struct waits_request *request)
{
	__cleanup(scratch_recording__remove) struct scratch_recording scratch = { 0 };

	if (!request->record.command)
		return print(request, request->session.input);
	TRY(scratch_recording__make(&scratch, &request->record, request->kept_recording,
				    &request->result));
	return print(request, request->record.output);
}

static int run_waits(int argc, char **argv)
{
	struct waits_request request = { 0 };
	struct session_options *session = &request.session;
	const struct option options[] = {
		OPTIONS_INPUT(session),
		OPT_FLAG(0, "json", &request.json, "print all of it as JSON"),
		OPT_UINT('n', "rows", &request.rows, "n",
			 "rows in each table (default: 5, and 3 stalls)"),
		OPT_FLAG(0, "idle", &request.with_idle,
			 "count idle threads too, and waits for threads and children to end"),
		OPT_CALLBACK('c', "comms", &session->filter.comms, "name,...",
			     "only the waits of these commands", option_name_list),
		OPT_CALLBACK(0, "pid", &session->filter.pids, "pid,...",
			     "only the waits of these processes", option_id_list),
		OPT_CALLBACK(0, "tid", &session->filter.tids, "tid,...",
			     "only the waits of these threads", option_id_list),
		OPT_STRING(
			0, "time", &session->time, "span",
			"use only START,STOP (seconds or times of day) or a slice such as 10%/2"),
		OPT_CALLBACK('F', "freq", &request.record.frequency, "hertz|max",
			     "with a command: samples a second (default: 4000)", option_frequency),
		OPTION_RUNTIMES(&request.record.runtimes),
		OPT_STRING(0, "keep", &request.kept_recording, "file",
			   "with a command: keep the recording there"),
		OPT_STRING(0, "symfs", &session->symbols.symfs, "folder[,flat]",
			   "look for binaries below this folder, or by name alone in it"),
		OPT_FLAG('q', "quiet", &session->quiet, "print no warnings"),
		OPT_COUNT('v', "verbose", &session->verbose, "print diagnostics"),
		OPT_END,
	};
	const struct command_line line = {
		.name = "waits",
		.usage = "waits [<options>]\nwaits [<options>] -- <command> [<arguments>]",
		.options = options,
		.stop_at_operand = true,
	};
	int status;

	if (options_parse(&line, &argc, argv, &status)) {
		struct error *error = settle(&request, argv);

		status =
			error ? options_usage_error(&line, error) : session_options__apply(session);
		status = status ?: error__report(record_and_print(&request), EXIT_FAILED);
	}
	session_options__free(session);
	record_options__free(&request.record);
	if (!status && request.result.stop_signal)
		die_of_signal(request.result.stop_signal);
	return status ?: request.result.exit_status;
}

const struct command command_waits = {
	"waits", "Say why a program waited: locks, stalls and the critical path", run_waits
};
