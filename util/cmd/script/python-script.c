#include "cmd/script/python-script.h"

#include <signal.h>

#include "base/log.h"
#include "binary/symbol/dso-details.h"
#include "binary/symbol/dso-store.h"
#include "cmd/script/interpreter.h"
#include "cmd/script/messages.h"
#include "cmd/script/pickle.h"
#include "output/text/script-counts.h"
#include "output/text/script.h"

/* Small enough that Python's objects for one batch stay in the CPU's cache. */
#define BATCH_BYTES (32UL << 10)
#define EXIT_INTERRUPTED (128 + SIGINT)

struct python_script {
	struct tool tool;
	struct script_printer printer;
	struct messages messages;
	struct interpreter interpreter;
	struct strbuf shown_record;
	bool was_cut_short;
};

static volatile sig_atomic_t is_interrupted;

static void note_interrupt(int signal_number)
{
	is_interrupted = true;
}

static void open_batch(struct strbuf *batch)
{
	pickle__declare_bytearray(batch);
	pickle__add(batch, PICKLE_OPEN);
}

static void flush(struct python_script *script)
{
	struct strbuf *batch = &script->messages.pickled;

	pickle__add(batch, PICKLE_TUPLE);
	interpreter__send(&script->interpreter, batch);
	open_batch(batch);
}

static void send_batch(struct tool *tool, struct session *session)
{
	struct python_script *script = container_of(tool, struct python_script, tool);

	flush(script);
	/* A recorder that feeds a pipe is interrupted too, and its last samples are yet to come. */
	script->was_cut_short = is_interrupted && session->reader.bytes_total;
	session->stop |= script->interpreter.has_left || script->was_cut_short;
}

static void take_sample(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct python_script *script = container_of(tool, struct python_script, tool);

	if (script__wants(&session->options->filter, event))
		messages__add_sample(&script->messages, event);
	if (script->messages.pickled.len >= BATCH_BYTES)
		send_batch(tool, session);
}

static void take_record(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct python_script *script = container_of(tool, struct python_script, tool);

	messages__add_record(&script->messages, event);
	script__print_record(&script->printer, event);
	if (script->shown_record.len)
		messages__add_text(&script->messages, &script->shown_record);
	strbuf__clear(&script->shown_record);
	if (script->messages.pickled.len >= BATCH_BYTES)
		send_batch(tool, session);
}

static bool take_counts(void *context, const struct count_reader *counts, bool is_first)
{
	struct python_script *script = context;

	messages__add_counts(&script->messages, counts);
	send_batch(&script->tool, script->printer.session);
	return !script->printer.session->stop;
}

static void answer(struct interpreter *interpreter, const struct code_question *question,
		   struct strbuf *out)
{
	struct script_printer *printer =
		&container_of(interpreter, struct python_script, interpreter)->printer;
	const struct dso_store *store = printer->session->machine.store;
	struct code_address code = { .address = question->address };
	const struct source_place *place;

	if (question->dso >= store->dsos.len) {
		pickle__add(out, PICKLE_NONE);
		return;
	}
	code.dso = store->dsos.items[question->dso];
	if (question->kind == ASK_INSTRUCTION) {
		struct code_bytes instruction = dso__instruction_at(code.dso, code.address);

		if (instruction.size)
			pickle__bytes(out, instruction.bytes, instruction.size);
		else
			pickle__add(out, PICKLE_NONE);
		return;
	}
	code.function = dso__find_symbol(code.dso, code.address);
	place = source_places__find(&code, false)->places;
	pickle__add(out, PICKLE_OPEN);
	pickle__string(out, place->file);
	pickle__unsigned(out, place->line);
	if (question->kind == ASK_SOURCE)
		pickle__string(out, script__source_text(printer, place));
	pickle__add(out, PICKLE_TUPLE);
}

static struct error *read_samples(struct python_script *script, struct session *session)
{
	const u64 *records = session->totals.records;

	TRY(session__run(session, &script->tool));
	if (!session->stop && !records[PERF_RECORD_SAMPLE] && !records[PERF_RECORD_SWITCH] &&
	    !records[PERF_RECORD_SWITCH_CPU_WIDE])
		log_warning("%s has no samples", session->reader.name);
	return NULL;
}

static struct error *feed(struct python_script *script, struct session *session)
{
	const struct sigaction once = { .sa_handler = note_interrupt,
					.sa_flags = (int)(SA_RESTART | SA_RESETHAND) };
	struct error *error;

	if (signal(SIGINT, SIG_IGN) != SIG_IGN)
		sigaction(SIGINT, &once, NULL);
	interpreter__send(&script->interpreter, &script->messages.pickled);
	open_batch(&script->messages.pickled);
	error = recording_holds_counts(&session->reader.recording) ?
			script_counts__read(&session->reader, take_counts, script) :
			read_samples(script, session);
	flush(script);
	return error;
}

static int run(struct python_script *script, struct session *session, char *const *words)
{
	struct error *error = messages__add_preface(&script->messages) ?:
				      interpreter__start(&script->interpreter, words);
	int status;

	if (error)
		return error__report(error, EXIT_FAILED);
	error = feed(script, session);
	status = interpreter__finish(&script->interpreter);
	if (error)
		return error__report(error, EXIT_FAILED);
	if (status || !script->was_cut_short)
		return status;
	return error__report(error__new("interrupted, so the script saw only a part of %s",
					session->reader.name),
			     EXIT_INTERRUPTED);
}

int python_script__run(struct session *session, const struct script_options *options,
		       char *const *words)
{
	autofree char *architecture = xstrdup(features__string(session->features, FEATURE_ARCH));
	struct python_script script = {
		.tool = { .sample = take_sample,
			  .record = take_record,
			  /* After each round, so that a script on a live pipe keeps up. */
			  .show_progress = send_batch,
			  .frames.with_symbols = true,
			  .file_order = options->show.round },
		.printer = { session, options, architecture, .text = &script.shown_record,
			     .frames = { .show_kernel_path = options->show_kernel_path,
					 .hide_source_folders = options->hide_source_folders } },
		.messages = { .printer = &script.printer,
			      .with_source_lines = session->options->inline_frames != TRISTATE_NO },
		.interpreter.answer = answer,
	};
	int status = run(&script, session, words);

	messages__free(&script.messages);
	script_printer__free(&script.printer);
	strbuf__free(&script.shown_record);
	return status;
}
