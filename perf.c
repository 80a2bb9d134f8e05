/* The multiplexer: global options, help, and the table of commands. */
#include "base/command.h"
#include "base/config.h"
#include "base/options.h"
#include "base/output.h"
#include "base/suggest.h"
#include "base/text.h"

#define COMMAND(name) extern const struct command command_##name;
#include "commands.inc"
#undef COMMAND

static const struct command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "commands.inc"
#undef COMMAND
};

static const char *const upstream_commands[] = {
	"annotate", "archive", "bench",	 "buildid-cache", "buildid-list", "c2c",    "config",
	"daemon",   "data",    "evlist", "ftrace",	  "inject",	  "iostat", "kallsyms",
	"kmem",	    "kvm",     "kwork",	 "list",	  "lock",	  "mem",    "probe",
	"sched",    "script",  "test",	 "timechart",	  "top",	  "trace",
};

static int print_commands(bool names_only)
{
	struct output out = { .fd = STDOUT_FILENO };

	if (!names_only)
		strbuf__add_str(&out.text,
				"\n usage: perf [--version] [--help] [--no-pager] [--buildid-dir "
				"DIR] COMMAND [ARGS]\n\n The commands are:\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (names_only)
			strbuf__addf(&out.text, "%s ", commands[i]->name);
		else
			strbuf__addf(&out.text, "   %-15s %s\n", commands[i]->name,
				     commands[i]->summary);
	}
	strbuf__add_str(&out.text, names_only ?
					   "\n" :
					   "\n 'perf help COMMAND' lists a command's options.\n\n");
	return error__report(output__finish(&out), EXIT_FAILED);
}

static int run_command(int argc, char **argv)
{
	struct suggestion nearest = { .typed = argv[0] };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (str_equal(commands[i]->name, argv[0]))
			return commands[i]->run(argc, argv);
		suggestion__offer(&nearest, commands[i]->name);
	}
	for (size_t i = 0; i < ARRAY_SIZE(upstream_commands); i++) {
		if (str_equal(upstream_commands[i], argv[0]))
			return error__report(
				error__remedy(error__new("upstream's command '%s' is not supported",
							 argv[0]),
					      "see 'perf help'"),
				1);
	}
	suggestion__offer(&nearest, "help");
	return error__report(suggestion__error(&nearest, "command", "see 'perf help'"), 1);
}

static int run_help(char *topic)
{
	char *argv[] = { topic, "--help", NULL };

	return topic && topic[0] != '-' && !str_equal(topic, "help") ? run_command(2, argv) :
								       print_commands(false);
}

/* Settings that every command shares travel in the environment, as upstream's do. */
static struct error *apply_global_config(void)
{
	struct config config = { 0 };
	struct error *error = config__load(&config);
	const char *cache = config__get(&config, "buildid.dir");
	const char *pager = config__get(&config, "core.pager");

	if (cache)
		setenv("PERF_BUILDID_DIR", cache, 0);
	if (pager)
		setenv("PERF_PAGER", pager, 0);
	config__free(&config);
	return error;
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
	const struct command_line line = { "help", "COMMAND", options,
					   "exec-path html-path debugfs-dir list-opts debug",
					   true };
	int status;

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
	if (wants_help || str_equal(argv[0], "help"))
		return run_help(argv[!wants_help]);
	if (cache)
		setenv("PERF_BUILDID_DIR", cache, 1);
	if (no_pager && !paginate)
		setenv("PERF_PAGER", "cat", 1);
	/* "perf config" must work while the file is broken, to mend it. */
	if (!str_equal(argv[0], "config")) {
		status = error__report(apply_global_config(), EXIT_FAILED);
		if (status)
			return status;
	}
	return run_command(argc, argv);
}
