#include <errno.h>
#include <sys/wait.h>

#include "base/log.h"
#include "base/number.h"
#include "base/output.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cmd/selftest/selftest.h"
#include "cmd/selftest/workloads.h"

#define NAME_WIDTH 64

/* People choose tests by number, so new ones go at the end. */
static const struct selftest tests[] = {
	{ "Read samples from a ring that wraps around", selftest_ring_wraps },
	{ "Sample parsing", selftest_sample_fields },
	{ "Count page faults exactly", selftest_fault_counts },
	{ "Use a dummy software event to keep tracking", selftest_dummy_tracking },
	{ "Count writes exactly with hardware breakpoints", selftest_breakpoint_counts },
	{ "Count branches with hardware counters", selftest_branch_counts },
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

static void print_result(size_t index, const char *result, const char *reason)
{
	if (reason)
		log_status("%3zu: %-*s: %s (%s)", index + 1, NAME_WIDTH, tests[index].name, result,
			   reason);
	else
		log_status("%3zu: %-*s: %s", index + 1, NAME_WIDTH, tests[index].name, result);
}

/* These two return false if the test fails. */
static bool run_here(size_t index)
{
	bool skipped = false;
	struct error *error = tests[index].run(&skipped);
	bool failed = error && !skipped;
	autofree char *reason = NULL;

	if (error)
		reason = error->remedy ? xasprintf("%s; %s", error->message, error->remedy) :
					 xstrdup(error->message);
	print_result(index, failed ? "FAILED!" : skipped ? "Skip" : "Ok", reason);
	error__free(error);
	return !failed;
}

static bool run_in_child(size_t index)
{
	int status, pid = fork();

	if (pid == 0)
		exit(run_here(index) ? 0 : 1);
	if (pid < 0 || waitpid(pid, &status, 0) < 0) {
		print_result(index, "FAILED!", strerror(errno));
		return false;
	}
	if (WIFSIGNALED(status))
		print_result(index, "FAILED!", strsignal(WTERMSIG(status)));
	return status == 0;
}

static int list_workloads(void)
{
	struct output out = { .fd = STDOUT_FILENO };

	workload_list_builtins(&out.text);
	return error__report(output__finish(&out), EXIT_FAILED);
}

static int run_test(int argc, char **argv)
{
	bool chosen[ARRAY_SIZE(tests)] = { 0 }, skipped[ARRAY_SIZE(tests)] = { 0 };
	bool dont_fork = false, passed = true, only_list, lists_workloads = false;
	const char *workload = NULL;
	int verbose = 0, status;
	const struct option options[] = {
		OPT_CALLBACK('s', "skip", skipped, "tests", "skip these tests", option_skip),
		OPT_FLAG('F', "dont-fork", &dont_fork, "run the tests in this process"),
		OPT_COUNT('v', "verbose", &verbose, "say more about opening the events"),
		OPT_STRING('w', "workload", &workload, "name", "run a small program to profile"),
		OPT_FLAG(0, "list-workloads", &lists_workloads, "list those programs"),
		OPT_END,
	};
	const struct command_line line = {
		.name = "test",
		.usage = "test [<options>] [list] [<number>|<name>...]\ntest -w <workload> "
			 "[<argument>...]",
		.options = options,
	};

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	log_set_verbosity(false, verbose);
	if (lists_workloads)
		return list_workloads();
	if (workload)
		return error__report(workload_run_builtin(workload, argv), EXIT_FAILED);
	only_list = argc && str_equal(argv[0], "list");
	for (int i = only_list; i < argc; i++) {
		struct error *error = choose(argv[i], chosen);

		if (error)
			return options_usage_error(&line, error);
	}
	for (size_t i = 0; i < ARRAY_SIZE(tests); i++) {
		if (argc > only_list && !chosen[i])
			continue;
		if (only_list)
			log_status("%3zu: %s", i + 1, tests[i].name);
		else if (skipped[i])
			print_result(i, "Skip", "user override");
		else
			passed &= dont_fork ? run_here(i) : run_in_child(i);
	}
	return passed ? 0 : 1;
}

const struct command command_test = { "test", "Test this perf against the running kernel",
				      run_test };
