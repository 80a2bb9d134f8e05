#include "cli/command.h"
#include "cmd/transfer/inject.h"

static int run_inject(int argc, char **argv)
{
	__cleanup(session_options__free) struct session_options input = { .symbols.no_debuginfod =
										  true };
	struct inject_options inject = { .output = "-" };
	const struct option options[] = {
		OPT_STRING('i', "input", &input.input, "file",
			   "the recording to read (default: standard input)"),
		OPT_STRING('o', "output", &inject.output, "file",
			   "the recording to write (default: standard output)"),
		OPT_FLAG('b', "build-ids", &inject.build_ids,
			 "add the build ids of mapped binaries"),
		OPT_FLAG(0, "buildid-all", &inject.build_ids, "the same"),
		OPT_FLAG('B', "mmap2-buildids", &inject.only_used_mappings,
			 "put build ids in the mappings, and drop those that no sample needs"),
		OPT_FLAG(0, "mmap2-buildid-all", &inject.ids_in_mappings,
			 "put build ids in the mappings, and keep them all"),
		OPT_FLAG(0, "convert-callchain", &inject.converts_chains,
			 "replace copies of stacks with their call chains"),
		OPT_FLAG('j', "jit", &inject.jit, "turn jitdump files into ELF files and mappings"),
		OPTION_FORCE(&input),
		OPTION_UNWIND_STYLE,
		OPT_COUNT('v', "verbose", &input.verbose, "list what is added"),
		OPT_END,
	};
	const struct command_line line = {
		.name = "inject",
		.usage = "inject [<options>]",
		.options = options,
	};
	__cleanup(session__close) struct session session = { 0 };
	int status;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	if (argc)
		return options_usage_error(&line,
					   error__new("'%s' needs -i or -o before it", argv[0]));
	if (inject.only_used_mappings && inject.ids_in_mappings)
		return options_usage_error(
			&line, error__new("-B drops mappings, and --mmap2-buildid-all keeps them"));
	inject.ids_in_mappings |= inject.only_used_mappings;
	status = session_options__apply(&input);
	if (status)
		return status;
	return error__report(session__open(&session, &input, input.input ?: "-") ?:
				     inject__run(&session, &inject),
			     EXIT_FAILED);
}

const struct command command_inject = { "inject",
					"Add build ids, call chains or JIT code to a recording",
					run_inject };
