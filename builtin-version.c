#include "base/output.h"
#include "base/version.h"
#include "cli/command.h"
#include "cli/features.h"
#include "cli/options.h"

static int run_version(int argc, char **argv)
{
	bool with_options = false;
	const struct option options[] = {
		OPT_FLAG(0, "build-options", &with_options, "list the optional features"),
		OPT_END,
	};
	const struct command_line line = { .name = "version",
					   .usage = "version [<options>]",
					   .options = options };
	struct output out = { .fd = STDOUT_FILENO };
	int status;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	if (argc)
		return options_usage_error(&line, error__new("unexpected argument '%s'", argv[0]));
	strbuf__add_str(&out.text, "perf version " FULL_VERSION "\n");
	for (size_t i = 0; with_options && build_features[i].name; i++)
		build_feature__format(&build_features[i], &out.text);
	return error__report(output__finish(&out), EXIT_FAILED);
}

const struct command command_version = { "version", "Print the version", run_version };
