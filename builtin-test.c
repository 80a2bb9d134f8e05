#include "base/log.h"
#include "base/number.h"
#include "base/output-file.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cmd/selftest/outcome.h"
#include "cmd/selftest/workloads.h"

#define NAME_WIDTH 64
#define MOST_RUNS 100000

/* People choose tests by number, so new ones go at the end. */
static const struct selftest tests[] = {
	{ "Read samples from a ring that wraps around", selftest_ring_wraps },
	{ "Sample parsing", selftest_sample_fields },
	{ "Count page faults exactly", selftest_fault_counts },
	{ "Use a dummy software event to keep tracking", selftest_dummy_tracking },
	{ "Count writes exactly with hardware breakpoints", selftest_breakpoint_counts },
	{ "Count branches with hardware counters", selftest_branch_counts },
	{ "Symbols", selftest_symbols },
};

/* Sets @chosen for the tests that a word names: a number, or a part of a name. */
static struct error *choose(const char *word, bool *chosen)
{
	u64 number = 0;
	bool is_number = parse_u64(word, &number), any = false;

	for (size_t i = 0; i < ARRAY_SIZE(tests); i++) {
		if (is_number ? number == i + 1 : strcasestr(tests[i].name, word) != NULL)
			any = chosen[i] = true;
	}
	if (any)
		return NULL;
	return error__remedy(error__new("no test matches '%s'", word), "see 'perf test list'");
}

static struct error *option_skip(void *skipped, const char *argument)
{
	__cleanup(str_vec__free) str_vec words = text_pieces(argument, ",");

	vec_for_each(word, &words)
		TRY(choose(*word, skipped));
	return NULL;
}

struct test_plan {
	bool chosen[ARRAY_SIZE(tests)], skipped[ARRAY_SIZE(tests)];
	bool dont_fork;
	u32 runs;
	int verbose;
};

static struct error *choose_all(char **words, struct test_plan *plan)
{
	memset(plan->chosen, !*words, sizeof(plan->chosen));
	for (; *words; words++)
		TRY(choose(*words, plan->chosen));
	return NULL;
}

static void print_outcome(size_t index, const struct test_outcome *outcome)
{
	static const char *const words[] = {
		[TEST_FAILED] = "FAILED!", [TEST_SKIPPED] = "Skip", [TEST_PASSED] = "Ok"
	};

	if (*outcome->reason)
		log_status("%3zu: %-*s: %s (%s)", index + 1, NAME_WIDTH, outcome->name,
			   words[outcome->result], outcome->reason);
	else
		log_status("%3zu: %-*s: %s", index + 1, NAME_WIDTH, outcome->name,
			   words[outcome->result]);
}

/* Returns whether none failed. */
static bool run_chosen(const struct test_plan *plan, test_outcomes *outcomes)
{
	bool passed = true;

	for (size_t i = 0; i < ARRAY_SIZE(tests); i++) {
		const struct test_outcome overridden = { tests[i].name, TEST_SKIPPED, 0,
							 "user override" };
		u32 runs = plan->skipped[i] ? 1 : plan->runs;

		for (u32 run = 0; plan->chosen[i] && run < runs; run++) {
			vec_push(outcomes,
				 plan->skipped[i] ?
					 overridden :
					 selftest__run(&tests[i], !plan->dont_fork, plan->verbose));
			print_outcome(i, &vec_last(outcomes));
			passed &= vec_last(outcomes).result != TEST_FAILED;
		}
	}
	return passed;
}

static int list_chosen(const struct test_plan *plan)
{
	for (size_t i = 0; i < ARRAY_SIZE(tests); i++) {
		if (plan->chosen[i])
			log_status("%3zu: %s", i + 1, tests[i].name);
	}
	return 0;
}

/* A word that matches no test is a failure in the report too, since CI may read only that. */
static int run_and_report(const struct command_line *line, char **words, struct test_plan *plan,
			  const char *report_path)
{
	autovec test_outcomes outcomes = { 0 };
	struct output_file report;
	struct error *error = report_path ? output_file__open(&report, report_path) : NULL;
	int status;

	if (error)
		return error__report(error, EXIT_FAILED);
	error = choose_all(words, plan);
	if (error) {
		struct test_outcome mistake = { .name = "Choose the tests", .result = TEST_FAILED };

		snprintf(mistake.reason, sizeof(mistake.reason), "%s", error->message);
		vec_push(&outcomes, mistake);
	}
	status = error ? options_usage_error(line, error) : !run_chosen(plan, &outcomes);
	if (!report_path)
		return status;
	test_outcomes__format_junit(&outcomes, &report.output.text);
	return error__report(output_file__close(&report, NULL), EXIT_FAILED) ?: status;
}

static int list_workloads(void)
{
	struct output out = { .fd = STDOUT_FILENO };

	workload_list_builtins(&out.text);
	return error__report(output__finish(&out), EXIT_FAILED);
}

static int run_test(int argc, char **argv)
{
	struct test_plan plan = { .runs = 1 };
	const char *workload = NULL, *report = NULL;
	bool lists_workloads = false;
	int status;
	const struct option options[] = {
		OPT_CALLBACK('s', "skip", plan.skipped, "tests", "skip these tests", option_skip),
		OPT_FLAG('F', "dont-fork", &plan.dont_fork, "run the tests in this process"),
		OPT_UINT('r', "runs-per-test", &plan.runs, "n", "run each test so many times"),
		OPT_FLAG('S', "sequential", &(bool){ true },
			 "run one test at a time, as is always done"),
		OPT_STRING('j', "junit", &report, "[file]",
			   "write a JUnit report too (default: test.xml)"),
		OPT_COUNT('v', "verbose", &plan.verbose, "say more; twice lists the symbols too"),
		OPT_STRING('w', "workload", &workload, "name", "run a small program to profile"),
		OPT_FLAG(0, "list-workloads", &lists_workloads, "list those programs"),
		OPT_END,
	};
	const struct command_line line = {
		.name = "test",
		.usage = "test [<options>] [list] [<number>|<name>...]\n"
			 "test -w <workload> [<argument>...]",
		.options = options,
	};
	struct error *mistake;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	log_set_verbosity(false, plan.verbose);
	if (!plan.runs || plan.runs > MOST_RUNS)
		return options_usage_error(&line, error__new("-r takes 1 to %d runs", MOST_RUNS));
	if (lists_workloads)
		return list_workloads();
	if (workload)
		return error__report(workload_run_builtin(workload, argv), EXIT_FAILED);
	if (!argc || !str_equal(argv[0], "list"))
		return run_and_report(&line, argv, &plan, report && !*report ? "test.xml" : report);
	mistake = choose_all(argv + 1, &plan);
	return mistake ? options_usage_error(&line, mistake) : list_chosen(&plan);
}

const struct command command_test = { "test", "Test this perf against the running kernel",
				      run_test };
