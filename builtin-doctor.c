#include "base/output.h"
#include "base/text.h"
#include "binary/symbol/cache-space.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cmd/stat/checkup.h"

#define NAME_WIDTH 30

static void print_ability(const struct ability *ability, const struct error *blocker_above,
			  struct strbuf *out)
{
	const struct error *blocker = ability->blocker;

	strbuf__addf(out, "  %-*s %s", NAME_WIDTH, ability->name, blocker ? "no" : "yes");
	if (blocker && blocker_above && str_equal(blocker->message, blocker_above->message)) {
		strbuf__add_str(out, ": as above");
	} else if (blocker) {
		strbuf__addf(out, ": %s", blocker->message);
		if (blocker->remedy)
			strbuf__addf(out, "\n  %*s     %s", NAME_WIDTH, "", blocker->remedy);
	}
	strbuf__add_char(out, '\n');
}

static void print_cache(struct strbuf *out)
{
	autofree char *root = NULL;
	struct error *error = buildid_cache__require_root(&root);
	struct cache_usage usage = { 0 };
	autofree char *size = NULL;

	if (!error)
		error = cache_space__measure(root, &usage);
	size = error ? xstrdup(error->message) : cache_usage__text(usage);
	strbuf__addf(out, "\nDisk:\n  %-*s ", NAME_WIDTH, "Build-id cache");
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
	struct checkup checkup = { 0 };
	const struct error *above = NULL;
	bool nothing_works;
	int status;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	if (argc)
		return options_usage_error(&line, error__new("unexpected argument '%s'", argv[0]));
	checkup__run(&checkup);
	strbuf__add_str(&out.text, "What you can measure here:\n");
	vec_for_each(ability, &checkup.abilities) {
		print_ability(ability, above, &out.text);
		above = ability->blocker;
	}
	strbuf__add_str(&out.text, "\nLimits:\n");
	vec_for_each(limit, &checkup.limits)
		strbuf__addf(&out.text, "  %-*s %s\n", NAME_WIDTH, limit->name, limit->value);
	print_cache(&out.text);
	nothing_works = checkup.abilities.items[0].blocker;
	checkup__free(&checkup);
	status = error__report(output__finish(&out), EXIT_FAILED);
	return status ? status : nothing_works;
}

const struct command command_doctor = { "doctor",
					"Say what can be measured here, and why not the rest",
					run_doctor };
