#include "base/command.h"
#include "base/log.h"
#include "ui/diff-text.h"
#include "ui/pager.h"
#include "ui/table.h"

enum {
	OLD,
	NEW,
	NR_SIDES
};

struct diff {
	struct session_options session_options;
	struct hist_options hist_options;
	struct diff_style style;
	const char *paths[NR_SIDES];
	struct session sessions[NR_SIDES];
	struct hists profiles[NR_SIDES];
};

static struct error *load_profiles(struct diff *diff)
{
	for (size_t side = 0; side < NR_SIDES; side++) {
		TRY(session__open(&diff->sessions[side], &diff->session_options,
				  diff->paths[side]));
		TRY(hists__init(&diff->profiles[side], &diff->sessions[side], &diff->hist_options));
	}
	for (size_t side = 0; side < NR_SIDES; side++)
		TRY(hists__collect(&diff->profiles[side]));
	return NULL;
}

static struct error *print_differences(struct diff *diff)
{
	const struct hists *old = &diff->profiles[OLD], *new = &diff->profiles[NEW];
	struct screen screen;
	size_t printed = 0;

	screen__open(&screen, TRISTATE_UNSET);
	vec_for_each(table, &old->tables) {
		const struct compared_side sides[] = {
			{ old, table }, { new, hists__matching_table(new, old, table) }
		};
		struct comparison comparison;

		if (!sides[NEW].table) {
			log_warning("%s has no event '%s' to compare with", diff->paths[NEW],
				    evsel__name(table->leader));
			continue;
		}
		if (!diff->style.quiet && printed++)
			strbuf__add_char(&screen.out.text, '\n');
		comparison__init(&comparison, sides, NR_SIDES);
		comparison__order_by_change(&comparison, NEW);
		diff_text__print(&screen.out, &comparison, &diff->style);
		comparison__free(&comparison);
	}
	return screen__close(&screen);
}

static bool parse_diff_options(struct diff *diff, int argc, char **argv, int *status)
{
	struct session_options *session = &diff->session_options;
	const struct option options[] = {
		OPT_STRING('s', "sort", &diff->hist_options.columns.sort, "key,...",
			   "pair rows by these keys (default: dso,symbol)"),
		OPT_CALLBACK('t', "field-separator", &diff->style.separator, "text",
			     "put this between columns", option_field_separator),
		OPT_CALLBACK(0, "percentage", &diff->hist_options.relative, "relative|absolute",
			     "whether shares are of the filtered samples, or of all",
			     option_percentage),
		OPTIONS_FILTERS(session, 'C', 'd', 0),
		OPTIONS_SYMBOLS(session),
		OPTION_FORCE(session),
		OPTION_QUIET(session),
		OPT_END,
	};
	const struct command_line line = {
		.name = "diff",
		.usage = "diff [<options>] [[<old file>] <new file>]",
		.options = options,
		.unsupported = "b,baseline-only c,compute D,dump-raw-trace F,formula m,modules "
			       "o,order p,period v,verbose cycles-hist stream",
	};

	if (!options_parse(&line, &argc, argv, status))
		return false;
	if (argc > NR_SIDES) {
		*status = options_usage_error(
			&line, error__new("comparing more than two recordings is not supported"));
		return false;
	}
	diff->paths[OLD] = argc == NR_SIDES ? argv[0] : "perf.data.old";
	diff->paths[NEW] = argc ? argv[argc - 1] : "perf.data";
	diff->style.quiet = session->quiet;
	*status = session_options__apply(session);
	return *status == 0;
}

static int run_diff(int argc, char **argv)
{
	struct diff diff = { .hist_options = {
				     .columns = { .default_sort = "dso,symbol",
						  .without_metrics = true },
				     .graph.style = GRAPH_NONE,
				     .symbols_by_name = true,
			     } };
	int status;

	if (parse_diff_options(&diff, argc, argv, &status)) {
		struct error *error = load_profiles(&diff);

		status = error__report(error ? error : print_differences(&diff), EXIT_FAILED);
	}
	for (size_t side = 0; side < NR_SIDES; side++) {
		hists__free(&diff.profiles[side]);
		session__close(&diff.sessions[side]);
	}
	session_options__free(&diff.session_options);
	return status;
}

const struct command command_diff = { "diff", "Compare the profiles of two recordings", run_diff };
