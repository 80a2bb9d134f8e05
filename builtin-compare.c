#include "base/file.h"
#include "base/number.h"
#include "base/output-file.h"
#include "base/text-file.h"
#include "base/text.h"
#include "capture/signals.h"
#include "cli/command.h"
#include "cmd/compare/bisect.h"
#include "cmd/compare/graph-page.h"
#include "cmd/compare/shell.h"
#include "cmd/compare/suite-file.h"
#include "cmd/compare/suite-report.h"
#include "format/event/kinds.h"
#include "format/event/parse.h"

#define DEFAULT_MOST_NS (60 * NSEC_PER_SEC)
/* Unless that is less than the above. */
#define DEFAULT_NS_FOR_ONE_OF_A_SUITE (10 * NSEC_PER_SEC)

struct compare {
	struct experiment_plan plan;
	struct benchmark benchmark; /* of the command line */
	const char *suite_path, *revision, *page_path, *title;
	bool duet, bisect;

	struct suite suite; /* holds that one, if there is no file */
	struct trees trees;
	struct output_file page;
	struct warning_log warnings;
};

static struct error *option_count(void *count, const char *argument)
{
	u64 number;

	if (!parse_u64(argument, &number) || !number || number > UINT32_MAX)
		return error__new("'%s' is not a positive number", argument);
	*(u32 *)count = (u32)number;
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

static struct error *option_stacks(void *target, const char *argument)
{
	struct compare *compare = target;

	compare->plan.chooses_stacks = false;
	return option_call_graph_mode(&compare->plan.sampling.call_graph, argument);
}

static struct error *take_commands(struct compare *compare, int argc, char **argv)
{
	if (compare->suite_path)
		return argc || compare->benchmark.prepare[OLD] ?
			       error__new("with --suite, the commands and 'prepare' belong in its "
					  "file") :
			       NULL;
	if (compare->revision && argc != 1)
		return error__remedy(error__new("--git needs one command, not %d", argc),
				     "put it in quotes, as in: perf compare --git main --build "
				     "make './app input'");
	if (!compare->revision && argc != NR_SIDES)
		return error__remedy(
			error__new("two commands are needed, not %d", argc),
			"put each in quotes, as in: perf compare './old input' './new input'");
	for (enum side side = OLD; side < NR_SIDES; side++) {
		compare->benchmark.commands[side] = argv[argc == 1 ? 0 : side];
		if (!*text_skip_space(compare->benchmark.commands[side]))
			return error__new("the %s command is empty", side_name(side));
	}
	return NULL;
}

static struct error *find_conflict(const struct compare *compare)
{
	const struct experiment_plan *plan = &compare->plan;

	if (plan->runs && plan->most_ns)
		return error__new("--runs and --max-time cannot both be given");
	if (compare->page_path && str_equal(compare->page_path, "-"))
		return error__new("--html needs a file, since the verdict is on standard output");
	if (plan->sampling.heap_interval && (plan->sampling.events || !plan->chooses_stacks))
		return error__new("--heap cannot be used with --event or --call-graph");
	if (compare->title && !compare->page_path)
		return error__new("--title needs --html");
	if ((plan->duet.given.cpus_per_pair || plan->duet.given.pairs) && !compare->duet)
		return error__new("--duet-cpus and --duet-pairs need --duet");
	if ((compare->trees.build || compare->bisect) && !compare->revision)
		return error__new("--build and --bisect need --git");
	if (compare->bisect && (compare->suite_path || compare->page_path || plan->folder))
		return error__new("--bisect cannot be used with --suite, --html or --output");
	if (plan->check.memory_threshold && plan->runs == 1)
		return error__new("--memory-threshold needs two or more runs");
	return NULL;
}

static bool parse_compare_options(struct compare *compare, int argc, char **argv, int *status)
{
	struct experiment_plan *plan = &compare->plan;
	struct sampling *sampling = &plan->sampling;
	const struct option options[] = {
		OPT_FLAG(0, "duet", &compare->duet,
			 "run both commands at once on one CPU, so that noise hits them alike"),
		OPT_CALLBACK(0, "duet-cpus", &plan->duet.given.cpus_per_pair, "n",
			     "the CPUs that a pair shares, (default: as many as the warm-up used)",
			     option_count),
		OPT_CALLBACK(0, "duet-pairs", &plan->duet.given.pairs, "n",
			     "pairs to run at once (default: what half of the CPUs hold, up to 4)",
			     option_count),
		OPT_STRING(0, "suite", &compare->suite_path, "file",
			   "compare all the benchmarks in this file"),
		OPT_STRING(0, "git", &compare->revision, "revision",
			   "compare a copy of the working tree with this revision"),
		OPT_STRING(0, "build", &compare->trees.build, "command",
			   "with --git: how to build each"),
		OPT_FLAG(0, "bisect", &compare->bisect, "with --git: find the first slow commit"),
		OPT_CALLBACK('r', "runs", &plan->runs, "n",
			     "run each command n times (default: until the answer is clear)",
			     option_count),
		OPT_CALLBACK(0, "max-time", &plan->most_ns, "time",
			     "without -r, start no runs that would end after this (default: 60s)",
			     option_duration),
		OPT_UINT(0, "warmup", &plan->warm_ups, "n",
			 "first run each command n times, unmeasured (default: 1)"),
		OPT_CALLBACK(0, "prepare", compare->benchmark.prepare, "command",
			     "run this before every run; a second one is for the new command",
			     option_prepare),
		OPT_CALLBACK('e', "event", &sampling->events, "event",
			     "what to sample (default: cycles, or cpu-clock without them)",
			     option_one_event),
		OPT_CALLBACK('F', "freq", &sampling->frequency, "hertz|max",
			     "samples a second (default: 4000)", option_frequency),
		OPT_CALLBACK(0, "call-graph", compare, "mode[,size]",
			     "how to get stacks: auto (the default, if its buffers fit), fp, dwarf "
			     "or no",
			     option_stacks),
		OPT_CALLBACK(0, "heap", &sampling->heap_interval, "[bytes]",
			     "judge the bytes allocated, with a sample for so many (default: 512K)",
			     option_heap),
		OPTION_RUNTIMES(&sampling->runtimes),
		OPT_STRING('o', "output", &plan->folder, "folder",
			   "keep the runs in its subfolders old and new"),
		OPTIONS_CHECK(&plan->check),
		OPT_STRING(0, "html", &compare->page_path, "file",
			   "also write a page: the verdict with a flame graph, or a suite's table"),
		OPT_STRING(0, "title", &compare->title, "text",
			   "that page's heading (default: the programs, without their arguments)"),
		OPT_FLAG('q', "quiet", &plan->session.quiet,
			 "print no progress bar and no warnings"),
		OPT_COUNT('v', "verbose", &plan->session.verbose,
			  "print the diagnostics of every run"),
		OPT_END,
	};
	const struct command_line line = {
		.name = "compare",
		.usage = "compare [<options>] '<old command>' '<new command>'\n"
			 "compare [<options>] --git <revision> [--build '<command>'] '<command>'\n"
			 "compare [<options>] --suite <file>",
		.options = options,
	};
	struct error *error;

	if (!options_parse(&line, &argc, argv, status))
		return false;
	error = take_commands(compare, argc, argv) ?:
			find_conflict(compare)	   ?:
						     check_options__settle(&plan->check);
	*status =
		error ? options_usage_error(&line, error) : session_options__apply(&plan->session);
	return *status == 0;
}

/* All that can be refused before anything runs. */
static struct error *get_ready(struct compare *compare)
{
	struct experiment_plan *plan = &compare->plan;
	struct stat page;
	STRBUF(text);

	if (compare->suite_path) {
		if (compare->page_path && stat(compare->page_path, &page) == 0 &&
		    path_names_file(compare->suite_path, &page))
			return error__new("--html would replace the suite");
		TRY(text_read_file(compare->suite_path, &text));
		TRY(suite__parse(&compare->suite, strbuf__str(&text), compare->suite_path,
				 compare->revision));
	} else {
		vec_push(&compare->suite.benchmarks, compare->benchmark);
	}
	if (!plan->most_ns)
		plan->most_ns = MAX(DEFAULT_MOST_NS,
				    compare->suite.benchmarks.len * DEFAULT_NS_FOR_ONE_OF_A_SUITE);
	return compare->duet ? duet__prepare(&plan->duet) : NULL;
}

static struct error *build_trees(struct compare *compare)
{
	struct trees *trees = &compare->trees;

	trees->is_quiet = compare->plan.session.quiet;
	TRY(trees__open(trees, compare->revision));
	for (enum side side = OLD; side < NR_SIDES; side++)
		compare->plan.directories[side] = trees->directories[side];
	/* The copy comes first, so that the user can go on editing. */
	TRY(trees__build(trees, NEW, NULL));
	return trees__build(trees, OLD, trees->base);
}

static enum outcome report_failure(struct error *error, const struct strbuf *last_words)
{
	if (stop_signal) {
		error__free(error);
		return OUTCOME_ERROR;
	}
	show_lines(last_words);
	return error__report(error, OUTCOME_ERROR);
}

static void show_failure(const struct experiment *experiment)
{
	const char *name = experiment->benchmark->name, *remedy = experiment->failure->remedy;
	struct error *copy =
		error__new("%s%s%s", name ?: "", name ? ": " : "", experiment->failure->message);

	report_failure(remedy ? error__remedy(copy, "%s", remedy) : copy, &experiment->last_words);
}

static enum outcome report_suite(struct compare *compare, const struct experiment *experiments)
{
	const struct suite_report report = { experiments, compare->suite.benchmarks.len,
					     compare->plan.session.verbose };
	STRBUF(text);

	if (compare->plan.check.json)
		suite_report__write_json(&report, &text);
	else
		suite_report__write_page(&report, compare->plan.check.markdown, &text);
	if (compare->page_path)
		suite_report__write_html(&report,
					 compare->title ?: path_basename(compare->suite_path),
					 &compare->page.output.text);
	return check__print_text(&text, suite_report__outcome(&report));
}

static enum outcome report_one(struct compare *compare, const struct experiment *experiment)
{
	const struct experiment_plan *plan = &compare->plan;
	enum outcome outcome = experiment__outcome(experiment);

	if (outcome == OUTCOME_SLOWER && compare->bisect)
		return bisect__run(experiment, &compare->trees, plan);
	if (outcome != OUTCOME_ERROR)
		outcome = check__print(&experiment->check, &plan->check, plan->session.verbose);
	if (outcome == OUTCOME_ERROR || !compare->page_path)
		return outcome;
	return error__report(experiment__write_graph_page(experiment, &plan->session, compare->title,
							  &compare->warnings, &compare->page.output),
			     OUTCOME_ERROR) ?: (int)outcome;
}

static enum outcome run_experiments(struct compare *compare)
{
	size_t count = compare->suite.benchmarks.len;
	autofree struct experiment *experiments = xcalloc(count, sizeof(*experiments));
	enum outcome outcome = OUTCOME_ERROR;

	for (size_t i = 0; i < count; i++)
		experiments[i].benchmark = &compare->suite.benchmarks.items[i];
	experiments__run(experiments, count, &compare->plan);
	for (struct experiment *each = experiments; each < experiments + count; each++) {
		if (each->failure && !stop_signal)
			show_failure(each);
		if (each->failure || stop_signal)
			experiment__tell_of_kept_runs(each);
	}
	if (!is_stopped())
		outcome = (compare->suite_path ? report_suite : report_one)(compare, experiments);
	for (size_t i = 0; i < count; i++)
		experiment__free(&experiments[i]);
	return outcome;
}

static enum outcome build_and_run(struct compare *compare)
{
	struct error *error = compare->revision ? build_trees(compare) : NULL;
	enum outcome outcome = error ? report_failure(error, &compare->trees.last_words) :
				       run_experiments(compare);

	trees__close(&compare->trees);
	return outcome;
}

static enum outcome run_with_page(struct compare *compare)
{
	enum outcome outcome;

	if (error__report(output_file__open(&compare->page, compare->page_path), OUTCOME_ERROR))
		return OUTCOME_ERROR;
	warning_log__open(&compare->warnings);
	outcome = build_and_run(compare);
	warning_log__close(&compare->warnings);
	/* A suite's table stands, even if one of its benchmarks failed. */
	if (outcome == OUTCOME_ERROR && !(compare->suite_path && compare->page.output.text.len))
		error__free(output_file__close(&compare->page, error__new("reported already")));
	else if (error__report(output_file__close(&compare->page, NULL), OUTCOME_ERROR))
		return OUTCOME_ERROR;
	return outcome;
}

static int run_compare(int argc, char **argv)
{
	struct compare compare = {
		.plan = { .chooses_stacks = true, .warm_ups = 1, .session.adds_up_kinds = true }
	};
	int status;

	if (!parse_compare_options(&compare, argc, argv, &status))
		return status ? OUTCOME_ERROR : 0;
	status = error__report(get_ready(&compare), OUTCOME_ERROR);
	if (!status)
		status = compare.page_path ? run_with_page(&compare) : build_and_run(&compare);
	suite__free(&compare.suite);
	vec_free(&compare.plan.duet.cpus);
	if (is_stopped())
		die_of_signal(stop_signal);
	return status;
}

const struct command command_compare = { "compare",
					 "Run two commands and say whether the second is slower",
					 run_compare };
