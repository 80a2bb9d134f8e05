
#include "base/log.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/options.h"
#include "format/data/repair.h"

static struct error *check_subcommand(const char *name)
{
	struct suggestion nearest = { .typed = name };

	if (!name)
		return error__new("a subcommand is needed: repair");
	if (str_equal(name, "repair"))
		return NULL;
	if (str_equal(name, "convert"))
		return error__remedy(error__new("upstream's 'data convert' is not supported"),
				     "'perf script --json' writes samples as JSON");
	suggestion__offer(&nearest, "repair");
	return suggestion__error(&nearest, "subcommand", "the only one is repair");
}

static struct error *repair(const char *input, const char *output, bool force)
{
	struct repair_totals totals;

	TRY(repair_recording(input, output, force, &totals));
	log_status("[ perf data repair: wrote %llu records (%llu samples) to %s ]", totals.records,
		   totals.samples, output);
	return NULL;
}

static int run_data(int argc, char **argv)
{
	const char *input = NULL, *output = NULL;
	bool force = false, quiet = false;
	const struct option options[] = {
		OPT_STRING('i', "input", &input, "file",
			   "the recording to repair, or - (default: perf.data)"),
		OPT_STRING('o', "output", &output, "file", "the file to write, or -"),
		OPT_FLAG('f', "force", &force, "read a file that belongs to another user"),
		OPT_FLAG('q', "quiet", &quiet, "print no warnings and no summary"),
		OPT_END,
	};
	const struct command_line line = {
		.name = "data",
		.usage = "data repair [-i <file>] -o <file>",
		.options = options,
	};
	/* Before the options, which are another subcommand's if it is not ours. */
	struct error *mistake = argc > 1 && argv[1][0] != '-' ? check_subcommand(argv[1]) : NULL;
	int status;

	if (!mistake && !options_parse(&line, &argc, argv, &status))
		return status;
	if (!mistake)
		mistake = check_subcommand(argv[0]);
	if (!mistake && argc > 1)
		mistake = error__remedy(error__new("unexpected argument '%s'", argv[1]),
					"name the files with -i and -o");
	if (!mistake && (!output || !*output))
		mistake = error__new("name the repaired file with -o");
	if (mistake)
		return options_usage_error(&line, mistake);
	log_set_verbosity(quiet, 0);
	return error__report(repair(input ?: "perf.data", output, force), EXIT_FAILED);
}

const struct command command_data = { "data", "Repair a recording, so that other tools open it",
				      run_data };
