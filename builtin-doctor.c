#include "base/output.h"
#include "base/text.h"
#include "binary/symbol/cache-space.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cmd/stat/checkup.h"

static void print_cache(struct strbuf *out)
{
	autofree char *root = NULL;
	struct error *error = buildid_cache__require_root(&root);
	struct cache_usage usage = { 0 };
	autofree char *size = NULL;

	if (!error)
		error = cache_space__measure(root, &usage);
	size = error ? xstrdup(error->message) : cache_usage__text(usage);
	strbuf__addf(out, "\nDisk:\n  %-*s ", CHECKUP_NAME_WIDTH, "Build-id cache");
	text_add_printable(out, size, strlen(size));
	if (!error) {
		strbuf__add_str(out, ", in ");
		text_add_printable(out, root, strlen(root));
		strbuf__add_str(out, " (see 'perf buildid-cache --prune')");
	}
	strbuf__add_char(out, '\n');
	error__free(error);
}

static int run_doctor(int argc, char **argv)
{
	const struct option options[] = { OPT_END };
	const struct command_line line = { .name = "doctor",
					   .usage = "doctor",
					   .options = options };
	struct output out = { .fd = STDOUT_FILENO };
	bool nothing_works;
	int status;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	if (argc)
		return options_usage_error(&line, error__new("unexpected argument '%s'", argv[0]));
	nothing_works = !checkup__print_abilities(&out.text);
	checkup__print_limits(&out.text);
	print_cache(&out.text);
	status = error__report(output__finish(&out), EXIT_FAILED);
	return status ? status : nothing_works;
}

const struct command command_doctor = { "doctor",
					"Say what can be measured here, and why not the rest",
					run_doctor };
