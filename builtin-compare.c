#include "analysis/regress/folders.h"
#include "base/log.h"
#include "base/number.h"
#include "base/output-file.h"
#include "base/text.h"
#include "capture/signals.h"
#include "cli/command.h"
#include "cmd/compare/experiment.h"
#include "format/event/kinds.h"
#include "format/event/parse.h"
#include "output/flamegraph/flamegraph.h"

#define DEFAULT_MOST_NS (60 * NSEC_PER_SEC)

/* For --html. */
struct verdict_page {
	const struct experiment_plan *plan;
	struct output_file file;
	struct strbuf verdict;
	struct warning_log warnings;
	const char *path, *title;
};

static struct error *option_runs(void *runs, const char *argument)
{
	u64 number;

	if (!parse_u64(argument, &number) || !number || number > UINT32_MAX)
		return error__new("'%s' is not a positive number of runs", argument);
	*(u32 *)runs = (u32)number;
	return NULL;
}

static struct error *option_duration(void *nanoseconds, const char *argument)
{
	static const struct {
		const char *suffix;
		double seconds;
	} units[] = { { "ms", 0.001 }, { "s", 1 },    { "min", 60 },
		      { "m", 60 },     { "h", 3600 }, { "", 1 } };
	autofree char *copy = xstrdup(argument);
	char *text = text_trim(copy);
	size_t unit = 0;
	double number;

	while (!str_ends_with(text, units[unit].suffix))
		unit++;
	text[strlen(text) - strlen(units[unit].suffix)] = '\0';
	if (!parse_double(text, &number) || !(number >= 1e-3 && number <= 1e6))
		return error__new("'%s' is not a time such as 90, 90s, 5m or 1.5h", argument);
	*(u64 *)nanoseconds = (u64)(number * units[unit].seconds * NSEC_PER_SEC);
	return NULL;
}

/* The first is for both sides, unless a second follows. */
static struct error *option_prepare(void *target, const char *argument)
{
	const char **prepare = target;

	if (prepare[OLD] != prepare[NEW])
		return error__new("it can be given once for both commands, or once for each");
	prepare[NEW] = argument;
	if (!prepare[OLD])
		prepare[OLD] = argument;
	return NULL;
}

static struct error *option_one_event(void *events, const char *argument)
{
	__cleanup(evlist__free) struct evlist evlist = { 0 };
	u32 count = 0;

	TRY(evlist__parse(&evlist, argument));
	evlist__link_kinds(&evlist, NULL);
	evlist__for_each(evsel, &evlist)
		count += !evsel->first_kind || evsel->first_kind == evsel;
	if (count != 1 || *(const char **)events)
		return error__new("the verdict is about one event, so name only one");
	*(const char **)events = argument;
	return NULL;
}

static struct error *settle_plan(struct experiment_plan *plan, int argc, char **argv)
{
	if (argc != NR_SIDES)
		return error__remedy(
			error__new("two commands are needed, not %d", argc),
			"put each in quotes, as in: perf compare './old input' './new input'");
	for (enum side side = OLD; side < NR_SIDES; side++) {
		if (!*text_skip_space(argv[side]))
			return error__new("the %s command is empty", side_name(side));
		plan->commands[side] = argv[side];
	}
	if (plan->runs && plan->most_ns)
		return error__new("--runs and --max-time cannot both be given");
	if (!plan->most_ns)
		plan->most_ns = DEFAULT_MOST_NS;
	return check_options__settle(&plan->check);
}

static bool parse_compare_options(struct experiment_plan *plan, struct verdict_page *page, int argc,
				  char **argv, int *status)
{
	struct sampling *sampling = &plan->sampling;
	const struct option options[] = {
		OPT_CALLBACK('r', "runs", &plan->runs, "n",
			     "run each command n times (default: until the answer is clear)",
			     option_runs),
		OPT_CALLBACK(0, "max-time", &plan->most_ns, "time",
			     "without -r, start no runs that would end after this (default: 60s)",
			     option_duration),
		OPT_UINT(0, "warmup", &plan->warm_ups, "n",
			 "first run each command n times, unmeasured (default: 1)"),
		OPT_CALLBACK(0, "prepare", plan->prepare, "command",
			     "run this before every run; a second one is for the new command",
			     option_prepare),
		OPT_CALLBACK('e', "event", &sampling->events, "event",
			     "what to sample (default: cycles, or cpu-clock without them)",
			     option_one_event),
		OPT_CALLBACK('F', "freq", &sampling->frequency, "hertz|max",
			     "samples a second (default: 4000)", option_frequency),
		OPT_CALLBACK(0, "call-graph", &sampling->call_graph, "mode[,size]",
			     "how to get stacks: fp (the default), dwarf, auto or no",
			     option_call_graph_mode),
		OPT_STRING('o', "output", &plan->folder, "folder",
			   "keep the runs in its subfolders old and new"),
		OPTIONS_CHECK(&plan->check),
		OPT_STRING(0, "html", &page->path, "file",
			   "also write the verdict with a differential flame graph"),
		OPT_STRING(0, "title", &page->title, "text",
			   "that page's heading (default: the programs, without their arguments)"),
		OPT_FLAG('q', "quiet", &plan->session.quiet,
			 "print no progress bar and no warnings"),
		OPT_COUNT('v', "verbose", &plan->session.verbose,
			  "print the diagnostics of every run"),
		OPT_END,
	};
	const struct command_line line = {
		.name = "compare",
		.usage = "compare [<options>] '<old command>' '<new command>'",
		.options = options,
		.unsupported = "",
	};
	struct error *error;

	if (!options_parse(&line, &argc, argv, status))
		return false;
	error = settle_plan(plan, argc, argv);
	if (!error && page->path && str_equal(page->path, "-"))
		error = error__new("--html needs a file, since the verdict is on standard output");
	if (!error && page->title && !page->path)
		error = error__new("--title needs --html");
	*status =
		error ? options_usage_error(&line, error) : session_options__apply(&plan->session);
	return *status == 0;
}

/*
 * A page is passed on, and arguments and variables can be passwords. So a command is known by its
 * first word, and only if that is a plain path.
 */
static char *name_program(const char *command, const char *fallback)
{
	const char *word = text_skip_space(command);
	size_t length = strcspn(word, " \t\n;|&<>");

	if (!length || strcspn(word, "=\"'`$\\(#") < length)
		return xstrdup(fallback);
	return xasprintf("%.*s", (int)length, word);
}

static struct error *draw_runs(void *context, char *const folders[NR_SIDES])
{
	struct verdict_page *page = context;
	const struct experiment_plan *plan = page->plan;
	__cleanup(str_vec__free) str_vec old = { 0 };
	__cleanup(str_vec__free) str_vec new = { 0 };
	autofree char *old_program = name_program(plan->commands[OLD], "old");
	autofree char *new_program = name_program(plan->commands[NEW], "new");
	autofree char *title = xasprintf("%s → %s", old_program, new_program);
	const struct flame_request request = { .session = &plan->session,
					       .recordings = &new,
					       .old_recordings = &old,
					       .title = page->title ? page->title : title,
					       .warnings = &page->warnings,
					       .verdict = strbuf__str(&page->verdict) };
	struct error *error;

	TRY(find_recordings(folders[OLD], &old));
	TRY(find_recordings(folders[NEW], &new));
	/* The verdict has warned of these runs already. */
	log_set_verbosity(!plan->session.verbose, plan->session.verbose);
	error = flamegraph__write(&request, &page->file.output);
	log_set_verbosity(plan->session.quiet, plan->session.verbose);
	return error;
}

static int run_with_page(struct experiment_plan plan, struct verdict_page page, int *stop_signal)
{
	enum outcome outcome;

	if (error__report(output_file__open(&page.file, page.path), OUTCOME_ERROR))
		return OUTCOME_ERROR;
	plan.check.text_copy = &page.verdict;
	plan.after_verdict = draw_runs;
	plan.context = &page;
	page.plan = &plan;
	warning_log__open(&page.warnings);
	outcome = experiment__run(&plan, stop_signal);
	warning_log__close(&page.warnings);
	strbuf__free(&page.verdict);
	if (outcome == OUTCOME_ERROR)
		error__free(output_file__close(&page.file, error__new("reported already")));
	else if (error__report(output_file__close(&page.file, NULL), OUTCOME_ERROR))
		return OUTCOME_ERROR;
	return outcome;
}

static int run_compare(int argc, char **argv)
{
	struct experiment_plan plan = { .warm_ups = 1,
					.sampling.call_graph.mode = CALL_GRAPH_FP,
					.session.adds_up_kinds = true };
	struct verdict_page page = { 0 };
	int status, stop_signal = 0;

	if (!parse_compare_options(&plan, &page, argc, argv, &status))
		return status ? OUTCOME_ERROR : 0;
	if (page.path)
		status = run_with_page(plan, page, &stop_signal);
	else
		status = experiment__run(&plan, &stop_signal);
	if (stop_signal)
		die_of_signal(stop_signal);
	return status;
}

const struct command command_compare = { "compare",
					 "Run two commands and say whether the second is slower",
					 run_compare };
