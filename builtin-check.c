#include "base/log.h"
#include "base/output.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/features.h"
#include "cli/options.h"

static struct error *unknown_feature(const char *name)
{
	struct suggestion nearest = { .typed = name };

	for (const struct build_feature *feature = build_features; feature->name; feature++)
		suggestion__offer(&nearest, feature->name);
	return suggestion__error(&nearest, "feature", "see 'perf version --build-options'");
}

static int check_features(const str_vec *names, bool quiet)
{
	struct output out = { .fd = STDOUT_FILENO };
	bool all_present = true;

	vec_for_each(name, names) {
		const struct build_feature *feature = build_feature__find(*name);

		all_present &= feature && feature->present;
		if (quiet)
			continue;
		if (feature)
			build_feature__format(feature, &out.text);
		else
			error__report(unknown_feature(*name), 1);
	}
	return error__report(output__finish(&out), EXIT_FAILED) ?: !all_present;
}

static int run_check(int argc, char **argv)
{
	__cleanup(str_vec__free) str_vec names = { 0 };
	bool quiet = false;
	const struct option options[] = {
		OPT_FLAG('q', "quiet", &quiet, "answer with the exit status alone"),
		OPT_END,
	};
	const struct command_line line = { .name = "check",
					   .usage = "check feature [<options>] <name>[,<name>...]",
					   .options = options };
	int status;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	if (!argc || !str_equal(argv[0], "feature"))
		return options_usage_error(&line, error__new("a subcommand is needed: feature"));
	for (int i = 1; i < argc; i++)
		text_split(argv[i], ",", &names);
	if (!names.len)
		return options_usage_error(&line, error__new("name a feature"));
	return check_features(&names, quiet);
}

const struct command command_check = { "check", "Tell a script whether a feature is present",
				       run_check };
