#include <fcntl.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/pager.h"
#include "cli/subcommand.h"
#include "cmd/script/language.h"
#include "cmd/script/named.h"
#include "cmd/script/python-script.h"
#include "cmd/script/starter.h"
#include "output/text/header-text.h"
#include "output/text/script-counts.h"
#include "output/text/script.h"

#define PIPE_SIZE (1 << 20)

extern const struct command command_export, command_flamegraph, command_record;

struct script {
	struct session_options session_options;
	struct script_options options;
	bool header, header_only, full_header;
	bool fields_given;
	bool lists_scripts;
	const char *python_file, *starter_file; /* or NULL */
	char **operands;
	str_vec option_words;

	struct session session;
};

static struct error *option_fields(void *target, const char *argument)
{
	struct script *script = target;

	script->fields_given = true;
	return option_script_fields(&script->options.fields, argument);
}

static struct error *print_samples(struct script *script, struct output *out)
{
	struct session *session = &script->session;

	TRY(script__run(session, &script->options, out));
	if (!session->totals.records[PERF_RECORD_SAMPLE] &&
	    !script_options__show_records(&script->options))
		log_warning("%s has no samples", session->reader.name);
	return NULL;
}

static struct error *check_options_of_counts(const struct script *script)
{
	const struct sample_filter *filter = &script->session_options.filter;

	if (script->options.json || script->fields_given || filter->comms.len || filter->dsos.len ||
	    filter->symbols.len || filter->pids.len || filter->tids.len)
		return error__remedy(error__new("%s holds the counts of 'stat record', not samples",
						script->session.reader.name),
				     "print them without --json, -F and filters");
	return NULL;
}

static struct error *print_records(struct script *script, struct output *out)
{
	struct reader *reader = &script->session.reader;

	if (script->options.dump || !recording_holds_counts(&reader->recording))
		return print_samples(script, out);
	return check_options_of_counts(script) ?: script_counts__print(reader, out);
}

static struct error *print_script(struct script *script)
{
	struct error *error = NULL;
	struct screen screen;

	screen__open(&screen, TRISTATE_NO);
	/* A larger pipe lets its reader work while we do. Where this fails, only time is lost. */
	fcntl(screen.out.fd, F_SETPIPE_SZ, PIPE_SIZE);
	if (script->header || script->header_only)
		header_text__print(&screen.out.text, &script->session.reader, script->full_header);
	if (!script->header_only)
		error = print_records(script, &screen.out);
	return error__first(error, screen__close(&screen));
}

static int run_python(struct script *script)
{
	struct output header = { .fd = STDOUT_FILENO };
	struct session *session = &script->session;
	autovec str_vec words = { 0 };
	autofree char *path = NULL;
	struct error *error = script_file__find(script->python_file, &path);

	if (!error && recording_holds_counts(&session->reader.recording))
		error = check_options_of_counts(script);
	if (!error && script->header)
		header_text__print(&header.text, &session->reader, script->full_header);
	error = error__first(error, output__finish(&header));
	if (error)
		return error__report(error, EXIT_FAILED);
	vec_push(&words, path);
	for (char **word = script->operands; *word; word++)
		vec_push(&words, *word);
	vec_push(&words, NULL);
	return python_script__run(session, &script->options, words.items);
}

static int read_recording(struct script *script)
{
	struct session *session = &script->session;
	struct error *error =
		session__open(session, &script->session_options, script->session_options.input);

	if (error)
		return error__report(error, EXIT_FAILED);
	if (script->starter_file)
		return error__report(starter_script__write(session->evlist, script->starter_file),
				     EXIT_FAILED);
	if (script->python_file && !script->header_only)
		return run_python(script);
	if (!script->header_only && !field_request__check(&script->options.fields, session->evlist))
		return EXIT_FAILED;
	return error__report(print_script(script), EXIT_FAILED);
}

static int print_list(bool of_scripts)
{
	struct output out = { .fd = STDOUT_FILENO };

	if (of_scripts)
		named_scripts__list(&out.text);
	else
		strbuf__add_str(&out.text, LANGUAGES_TEXT);
	return error__report(output__finish(&out), EXIT_FAILED);
}

static int make_script(struct script *script)
{
	const struct named_request named = { &command_record, &command_flamegraph, &command_export,
					     &script->option_words, script->operands };

	if (script->lists_scripts || str_equal(script->python_file ?: "", LIST_OF_LANGUAGES))
		return print_list(script->lists_scripts);
	if (!script->python_file && script->operands[0])
		return named_script__run(&named);
	return read_recording(script);
}

/* A first operand that names no script is a script's file. */
static struct error *take_operands(struct script *script, char **operands)
{
	script->operands = operands;
	if (script->python_file || !operands[0] || named_script__is_meant(operands[0]))
		return NULL;
	script->operands += operands[1] && str_equal(operands[1], "--") ? 2 : 1;
	return option_script_file(&script->python_file, operands[0]);
}

static struct error *check_combination(const struct script *script)
{
	const struct script_options *options = &script->options;

	if (options->relative_time && options->delta_time)
		return error__new("--reltime and --deltatime exclude each other");
	if (script->starter_file && (script->python_file || script->operands[0]))
		return error__new("-g writes a script, so it cannot also run one");
	if ((script->python_file || script->starter_file) &&
	    (options->json || script->fields_given || options->dump || options->relative_time ||
	     options->delta_time || options->show.deferred_chain))
		return error__new(
			"a script gets whole samples, so -s and -g exclude --json, -F, -D, "
			"--reltime, --deltatime and --no-merge-callchains");
	if (options->json && (script->fields_given || script->header || script->header_only ||
			      script_options__show_records(options)))
		return error__new(
			"--json prints whole samples and nothing else, so it excludes -F, -D, "
			"--header, --show-*-events and --no-merge-callchains");
	return NULL;
}

static void settle_source_paths(struct script *script)
{
	bool *keeps_folders = &script->session_options.symbols.full_source_paths;

	if (*keeps_folders)
		return;
	*keeps_folders =
		script->python_file || field_request__names(&script->options.fields, FIELD_SRCCODE);
	script->options.hide_source_folders = *keeps_folders;
}

static bool parse_script_options(struct script *script, int argc, char **argv, int *status)
{
	struct session_options *session = &script->session_options;
	struct script_options *chosen = &script->options;
	struct shown_records *show = &chosen->show;
	bool merges_chains = true;
	const struct option options[] = {
		OPTIONS_INPUT(session),
		OPT_CALLBACK(
			'F', "fields", script, "field,...",
			"print these fields, or add +field and remove -field; after hw:, sw:, "
			"trace:, raw: or break: for that type of event alone. They are comm, pid, "
			"tid, cpu, misc, tod, time, period, event, vmstate, flags, trace, addr, "
			"data_src, weight, ins_lat, cgroup, ip, sym, symoff, dso, dsoff, srcline, "
			"iregs, uregs, brstack, brstacksym, brstackoff, insnlen, insn, phys_addr, "
			"data_page_size, code_page_size, srccode",
			option_fields),
		OPT_FLAG(0, "json", &chosen->json, "print each sample as a line of JSON"),
		OPT_CALLBACK('s', "script", &script->python_file, "file",
			     "call the handlers of this Python script", option_script_file),
		OPT_CALLBACK('g', "gen-script", &script->starter_file, "python|file",
			     "write a script to start from (default: perf-script.py)",
			     option_starter_file),
		OPT_FLAG('l', "list", &script->lists_scripts, "list the scripts that go by a name"),
		OPT_FLAG(0, "ns", &chosen->nanoseconds, "show times to the nanosecond"),
		OPT_FLAG(0, "reltime", &chosen->relative_time, "show times from the first sample"),
		OPT_FLAG(0, "deltatime", &chosen->delta_time,
			 "show times from the previous sample"),
		OPT_FLAG('G', "hide-call-graph", &chosen->hide_stacks, "leave out call stacks"),
		OPTION_MAX_STACK(session),
		OPT_FLAG(0, "merge-callchains", &merges_chains,
			 "join deferred user stacks to their samples, as is the default"),
		OPT_CALLBACK(0, "stop-bt", &chosen->stop_symbols, "name,...",
			     "end each stack at these symbols", option_name_list),
		OPTIONS_FILTERS(session, 'c', 0, 'C'),
		OPT_FLAG(0, "show-task-events", &show->task, "show forks, names and exits"),
		OPT_FLAG(0, "show-mmap-events", &show->mmap, "show mappings"),
		OPT_FLAG(0, "show-switch-events", &show->context_switch, "show context switches"),
		OPT_FLAG(0, "show-namespace-events", &show->namespaces, "show namespaces"),
		OPT_FLAG(0, "show-cgroup-events", &show->cgroup, "show cgroups"),
		OPT_FLAG(0, "show-lost-events", &show->lost, "show where records were lost"),
		OPT_FLAG(0, "show-round-events", &show->round,
			 "show the end of each round, and keep the file's order"),
		OPT_FLAG(0, "show-bpf-events", &show->bpf, "show BPF programs and their symbols"),
		OPT_FLAG(0, "show-text-poke-events", &show->text_poke,
			 "show changes to the kernel's code"),
		OPT_FLAG(0, "show-kernel-path", &chosen->show_kernel_path,
			 "name the kernel by its file"),
		OPT_FLAG(0, "header", &script->header, "describe the recording first"),
		OPT_FLAG(0, "header-only", &script->header_only,
			 "describe the recording, and stop"),
		OPT_FLAG('I', "show-info", &script->full_header, "include the topology in that"),
		OPT_FLAG('D', "dump-raw-trace", &chosen->dump, "also print every record in full"),
		OPT_FLAG(0, "dump-unsorted-raw-trace", &chosen->dump_unsorted,
			 "the same, in the file's order"),
		OPTION_ITRACE(session),
		OPTION_UNWIND_STYLE,
		OPTIONS_SYMBOLS(session),
		OPTION_LUA_NAMES(session),
		OPT_COUNT('v', "verbose", &session->verbose, "show diagnostics"),
		OPT_END,
	};
	const struct command_line line = {
		.name = "script",
		.usage = "script [<options>]\n"
			 "script [<options>] [-s] <file.py> [<its arguments>]\n"
			 "script record <name> [<record's options>] [<command>]\n"
			 "script [<options>] report <name> [<its arguments>]\n"
			 "script [<options>] <name> [<record's options>] [<command>]",
		.options = options,
		.stop_at_operand = true,
	};
	struct error *error;

	for (int i = 1; i < argc; i++)
		vec_push(&script->option_words, xstrdup(argv[i]));
	if (!options_parse(&line, &argc, argv, status))
		return false;
	/* The operands were the last words. */
	while (argc--)
		free(script->option_words.items[--script->option_words.len]);
	show->deferred_chain = !merges_chains;
	session->takes_runtimes = true;
	chosen->dump |= chosen->dump_unsorted;
	error = take_operands(script, argv) ?: check_combination(script);
	settle_source_paths(script);
	*status = error ? options_usage_error(&line, error) : session_options__apply(session);
	return *status == 0;
}

static int run_script(int argc, char **argv)
{
	struct script script = { 0 };
	int status;

	/* Before the name of a script, a step has no options of its own. */
	if (argc > 2 && str_is_among(argv[1], "record report") && word_asks_for_help(argv[2])) {
		argc--;
		argv++;
	}
	if (parse_script_options(&script, argc, argv, &status))
		status = make_script(&script);
	session__close(&script.session);
	session_options__free(&script.session_options);
	str_vec__free(&script.options.stop_symbols);
	str_vec__free(&script.option_words);
	return status;
}

const struct command command_script = { "script", "Print a recording's samples one by one",
					run_script };
