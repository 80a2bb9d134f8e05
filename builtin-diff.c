#include "analysis/regress/check.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/config.h"
#include "output/text/diff-tables.h"
#include "output/text/table.h"

struct diff {
	struct diff_request tables;
	const char *compute, *order; /* as typed, or NULL */
	bool check;
	struct check_options check_options;
};

static struct error *option_order(void *order, const char *argument)
{
	u64 number;

	if (!parse_u64(argument, &number) || number > UINT32_MAX)
		return error__new("'%s' is not the number of a file", argument);
	*(u32 *)order = (u32)number;
	return NULL;
}

static struct error *settle_tables(struct diff *diff, size_t nr_files)
{
	__cleanup(config__free) struct config config = { 0 };
	const struct check_options *check = &diff->check_options;
	struct diff_request *tables = &diff->tables;
	struct computation *computation = &tables->style.computation;

	if (check->json || check->markdown || check->threshold || check->memory_threshold ||
	    check->event)
		return error__new("--event, --json, --markdown, --memory-threshold and --threshold "
				  "need --check");
	TRY(config__load(&config));
	TRY(diff->compute ?
		    error__context(option_computation(computation, diff->compute), "--compute") :
		    config__apply(&config, "diff.compute", option_computation, computation));
	TRY(diff->order ? error__context(option_order(&tables->order, diff->order), "--order") :
			  config__apply(&config, "diff.order", option_order, &tables->order));
	if (tables->order >= nr_files)
		return error__new("--order: there is no file %u; they are numbered from 0 to %zu",
				  tables->order, nr_files - 1);
	tables->style.quiet = tables->session.quiet;
	tables->style.list_files = tables->hist.cells.show_addresses =
		tables->session.verbose > 0 && !tables->session.quiet;
	tables->hist.cells.full_paths |= tables->hist.cells.show_addresses;
	return NULL;
}

static struct error *settle_check(struct diff *diff, size_t nr_files)
{
	const struct diff_request *tables = &diff->tables;
	const struct {
		bool given;
		const char *name;
	} table_options[] = { { tables->paired_only, "baseline-only" },
			      { diff->compute, "compute" },
			      { tables->style.show_displacement, "displacement" },
			      { tables->dump, "dump-raw-trace" },
			      { tables->style.separator, "field-separator" },
			      { tables->style.show_formula, "formula" },
			      { tables->hist.cells.full_paths, "full-paths" },
			      { tables->session.inline_frames, "inline" },
			      { diff->order, "order" },
			      { tables->hist.relative, "percentage" },
			      { tables->style.show_periods, "period" },
			      { tables->hist.columns.sort, "sort" } };

	for (size_t i = 0; i < ARRAY_SIZE(table_options); i++) {
		if (table_options[i].given)
			return error__new("--%s is for the table, not for --check",
					  table_options[i].name);
	}
	if (nr_files > NR_SIDES)
		return error__remedy(error__new("--check compares two sides, not %zu", nr_files),
				     "put each side's recordings in a folder");
	return check_options__settle(&diff->check_options);
}

static bool parse_diff_options(struct diff *diff, int *argc, char **argv, int *status)
{
	struct diff_request *tables = &diff->tables;
	struct session_options *session = &tables->session;
	const struct option options[] = {
		OPT_FLAG(0, "check", &diff->check,
			 "say whether the new side is slower, and exit with 1 if it is"),
		OPTIONS_CHECK(&diff->check_options),
		OPT_STRING('e', "event", &diff->check_options.event, "event",
			   "the event to check (default: heap-alloc, or else the first)"),
		OPT_STRING('c', "compute", &diff->compute, "method",
			   "delta-abs (the default), delta, ratio or wdiff:W1,W2"),
		OPT_STRING('o', "order", &diff->order, "n",
			   "order rows by this file's column; 0 is the baseline (default: 1)"),
		OPT_FLAG('b', "baseline-only", &tables->paired_only,
			 "show only rows of the baseline that another file has too"),
		OPT_FLAG('F', "formula", &tables->style.show_formula,
			 "show how each result was computed"),
		OPT_FLAG('p', "period", &tables->style.show_periods, "show the sums of periods"),
		OPT_FLAG('M', "displacement", &tables->style.show_displacement,
			 "show how many places each row climbed"),
		OPT_FLAG('P', "full-paths", &tables->hist.cells.full_paths,
			 "show the whole paths of binaries"),
		OPT_STRING('s', "sort", &tables->hist.columns.sort, "key,...",
			   "pair rows by these keys (default: dso,symbol)"),
		OPT_CALLBACK('t', "field-separator", &tables->style.separator, "text",
			     "put this between columns", option_field_separator),
		OPT_CALLBACK(0, "percentage", &tables->hist.relative, "relative|absolute",
			     "whether shares are of the filtered samples, or of all",
			     option_percentage),
		OPT_FLAG('D', "dump-raw-trace", &tables->dump, "print every record first"),
		OPTION_WALL(session),
		OPTIONS_FILTERS(session, 'C', 'd', 0),
		OPTIONS_SYMBOLS(session),
		OPTION_LUA_NAMES(session),
		OPTION_MODULES,
		OPTION_FORCE(session),
		OPTION_QUIET(session),
		OPTION_VERBOSE(session),
		OPT_END,
	};
	const struct command_line line = {
		.name = "diff",
		.usage = "diff [<options>] [[<old file>] <new file> [<more files>]]\n"
			 "diff --check [<options>] [[<old file or folder>] <new file or folder>]",
		.options = options,
	};
	struct error *error;

	if (!options_parse(&line, argc, argv, status))
		return false;
	session->takes_runtimes = session->compares_runs = session->adds_up_kinds = true;
	session->filter.by_stable_names = true;
	error = (diff->check ? settle_check : settle_tables)(diff, (size_t)MAX(*argc, NR_SIDES));
	*status = error ? options_usage_error(&line, error) : session_options__apply(session);
	return *status == 0;
}

static int compare_files(const struct diff *diff, int argc, char **argv)
{
	const char *defaults[NR_SIDES] = { "perf.data.old", argc ? argv[0] : "perf.data" };
	const char *const *paths = argc < NR_SIDES ? defaults : (const char *const *)argv;

	if (diff->check)
		return check__run(&diff->check_options, &diff->tables.session, paths);
	return error__report(diff_tables__print(&diff->tables, paths, (size_t)MAX(argc, NR_SIDES)),
			     EXIT_FAILED);
}

static int run_diff(int argc, char **argv)
{
	struct diff diff = { .tables = {
				     .hist = { .columns = { .default_sort = USUAL_DIFF_SORT,
							    .without_metrics = true },
					       .graph.style = GRAPH_NONE,
					       .cells.pairs_builds = true },
				     .order = 1,
			     } };
	bool names_check = false;
	int status;

	/* Parsing stops at a mistake, which may come before this. */
	for (int i = 1; i < argc; i++)
		names_check |= str_equal(argv[i], "--check");
	if (parse_diff_options(&diff, &argc, argv, &status))
		status = compare_files(&diff, argc, argv);
	else if (status && (names_check || diff.check))
		status = OUTCOME_ERROR;
	session_options__free(&diff.tables.session);
	return status;
}

const struct command command_diff = { "diff",
				      "Compare profiles, or check that code has not got slower",
				      run_diff };
