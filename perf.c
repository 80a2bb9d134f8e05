/* The multiplexer: global options, help, and the table of commands. */
#include <signal.h>

#include "base/output.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/config.h"
#include "cli/lacking.h"
#include "cli/manual.h"
#include "cli/options.h"
#include "cmd/complete/complete.h"

#define COMMAND(name) extern const struct command command_##name;
#include "commands.inc"
#undef COMMAND

static const struct command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "commands.inc"
#undef COMMAND
	NULL
};

static int print_commands(bool names_only)
{
	struct output out = { .fd = STDOUT_FILENO };

	if (!names_only)
		strbuf__add_str(&out.text,
				"\n usage: perf [--version] [--help] [--no-pager] [--buildid-dir "
				"DIR] COMMAND [ARGS]\n\n The commands are:\n");
	for (size_t i = 0; commands[i]; i++) {
		if (names_only)
			strbuf__addf(&out.text, "%s ", commands[i]->name);
		else
			strbuf__addf(&out.text, "   %-15s %s\n", commands[i]->name,
				     commands[i]->summary);
	}
	strbuf__add_str(&out.text, names_only ? "\n" :
						"\n 'perf COMMAND -h' lists a command's options, "
						"and 'perf help COMMAND' shows its manual.\n"
						" 'perf help tutorial' is the place to start.\n\n");
	return error__report(output__finish(&out), EXIT_FAILED);
}

static int print_lacking(void)
{
	struct output out = { .fd = STDOUT_FILENO };

	lacking__format_table(&out.text);
	return error__report(output__finish(&out), EXIT_FAILED);
}

static int run_command(int argc, char **argv)
{
	const struct command *command = command_find(commands, argv[0]);
	struct suggestion nearest = { .typed = argv[0] };
	struct error *refusal;

	if (command)
		return command->run(argc, argv);
	for (size_t i = 0; commands[i]; i++)
		suggestion__offer(&nearest, commands[i]->name);
	refusal = lacking__refuse("", LACKS_COMMAND, argv[0]);
	if (refusal)
		return error__report(refusal, 1);
	suggestion__offer(&nearest, "help");
	return error__report(suggestion__error(&nearest, "command", "see 'perf help'"), 1);
}

static int run_help(char *topic)
{
	char *argv[] = { topic, "-h", NULL };
	struct error *no_manual;

	if (!topic || topic[0] == '-' || str_equal(topic, "help"))
		return print_commands(false);
	if (manual_show(topic, &no_manual))
		return 0;
	/* A command's options stand in for its page. A topic has nothing else to show. */
	if (no_manual && !command_find(commands, topic))
		return error__report(no_manual, 1);
	error__free(no_manual);
	return run_command(2, argv);
}

static int command_help(int argc, char **argv)
{
	bool lists = false, lists_lacking = false, uses_man = true;
	const struct option options[] = {
		OPT_FLAG('a', "all", &lists, "list the commands"),
		OPT_FLAG(0, "lacking", &lists_lacking, "list what upstream has and this lacks"),
		OPT_FLAG('m', "man", &uses_man, "show the manual page, as is the default"),
		OPT_END,
	};
	const struct command_line line = { "help", "help [<options>] [<command or topic>]", options,
					   false };
	int status;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	if (lists_lacking)
		return print_lacking();
	if (lists || !argc)
		return print_commands(false);
	/* Pages refer to each other as perf-NAME. */
	return run_help(argv[0] + (str_starts_with(argv[0], "perf-") ? strlen("perf-") : 0));
}

/* "perf COMMAND --help" shows a person the manual, and a program the list of options. */
static bool asks_for_manual(int argc, char **argv)
{
	return argc == 2 && str_equal(argv[1], "--help") && isatty(STDOUT_FILENO);
}

/* Settings that every command shares travel in the environment, as upstream's do. */
static struct error *apply_global_config(const char *command)
{
	struct config config = { 0 };
	struct error *error = config__load(&config);
	const char *cache = config__get(&config, "buildid.dir");
	const char *pager = config__get(&config, "core.pager");

	if (cache)
		setenv("PERF_BUILDID_DIR", cache, 0);
	if (pager)
		setenv("PERF_PAGER", pager, 0);
	lacking__warn_of_settings(command, &config);
	config__free(&config);
	return error;
}

static void do_nothing(int signal_number)
{
}

/* A write past "ulimit -f" fails like any other. Unlike SIG_IGN, a handler ends at an exec. */
static void survive_size_limit(void)
{
	if (signal(SIGXFSZ, do_nothing) == SIG_IGN)
		signal(SIGXFSZ, SIG_IGN);
}

int main(int argc, char **argv)
{
	const char *cache = NULL;
	bool no_pager = false, paginate = false, wants_help = false, wants_list = false;
	int version = 0;
	const struct option options[] = {
		OPT_FLAG('h', "help", &wants_help, "list the commands"),
		OPT_COUNT('v', "version", &version, "print the version"),
		OPT_FLAG(0, "no-pager", &no_pager, "do not use a pager"),
		OPT_FLAG('p', "paginate", &paginate,
			 "use a pager on a terminal, as is the default"),
		OPT_STRING(0, "buildid-dir", &cache, "folder",
			   "the build-id cache (default: ~/.debug)"),
		OPT_FLAG(0, "list-cmds", &wants_list, "list the commands' names"),
		OPT_END,
	};
	const struct command_line line = { "", "COMMAND", options, true };
	int status;

	survive_size_limit();
	if (argc > 1 && str_equal(argv[1], "--complete"))
		return error__report(complete_words(&line, commands, argv + 2), EXIT_FAILED);
	if (!options_parse(&line, &argc, argv, &status))
		return status;
	if (version)
		return run_command(
			version > 1 ? 2 : 1,
			(char *[]){ "version", version > 1 ? "--build-options" : NULL, NULL });
	if (wants_list)
		return print_commands(true);
	if (!argc) {
		status = print_commands(false);
		return wants_help ? status : 1;
	}
	if (cache)
		setenv("PERF_BUILDID_DIR", cache, 1);
	if (no_pager && !paginate)
		setenv("PERF_PAGER", "cat", 1);
	if (wants_help || asks_for_manual(argc, argv))
		return run_help(argv[0]);
	if (str_equal(argv[0], "help"))
		return command_help(argc, argv);
	/* "perf config" must work while the file is broken, to mend it. */
	if (!str_equal(argv[0], "config")) {
		status = error__report(apply_global_config(argv[0]), EXIT_FAILED);
		if (status)
			return status;
	}
	return run_command(argc, argv);
}
