#include "cmd/selftest/outcome.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "output/flamegraph/label.h"

static void run_here(const struct selftest *test, int verbose, struct test_outcome *outcome)
{
	struct test_context context = { .verbose = verbose };
	struct error *error = test->run(&context);

	outcome->result = context.skipped ? TEST_SKIPPED : error ? TEST_FAILED : TEST_PASSED;
	if (error)
		snprintf(outcome->reason, sizeof(outcome->reason), "%s%s%s", error->message,
			 error->remedy ? "; " : "", error->remedy ?: "");
	error__free(error);
}

static void run_in_child(const struct selftest *test, int verbose, struct test_outcome *outcome)
{
	struct test_outcome *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
					   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int status, pid = shared == MAP_FAILED ? -1 : fork();

	if (pid == 0) {
		run_here(test, verbose, shared);
		exit(0);
	}
	if (pid < 0 || waitpid(pid, &status, 0) < 0)
		snprintf(outcome->reason, sizeof(outcome->reason), "%s", strerror(errno));
	else if (status)
		snprintf(outcome->reason, sizeof(outcome->reason), "%s",
			 WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited early");
	else
		*outcome = *shared;
	if (shared != MAP_FAILED)
		munmap(shared, sizeof(*shared));
}

struct test_outcome selftest__run(const struct selftest *test, bool in_child, int verbose)
{
	struct test_outcome outcome = { .result = TEST_FAILED };
	u64 start = monotonic_ns();

	if (in_child)
		run_in_child(test, verbose, &outcome);
	else
		run_here(test, verbose, &outcome);
	outcome.name = test->name;
	outcome.nanoseconds = monotonic_ns() - start;
	return outcome;
}

static void add_case(const struct test_outcome *outcome, struct strbuf *out)
{
	strbuf__add_str(out, "    <testcase classname=\"");
	markup_add_text(out, outcome->name);
	strbuf__add_str(out, "\" name=\"");
	markup_add_text(out, outcome->name);
	strbuf__addf(out, "\" time=\"%.3f\">\n", (double)outcome->nanoseconds / NSEC_PER_SEC);
	if (outcome->result != TEST_PASSED) {
		strbuf__addf(out, "      <%s message=\"",
			     outcome->result == TEST_FAILED ? "failure" : "skipped");
		markup_add_text(out, outcome->reason);
		strbuf__add_str(out, "\"/>\n");
	}
	strbuf__add_str(out, "    </testcase>\n");
}

void test_outcomes__format_junit(const test_outcomes *outcomes, struct strbuf *out)
{
	size_t counts[TEST_PASSED + 1] = { 0 };

	vec_for_each(outcome, outcomes)
		counts[outcome->result]++;
	strbuf__addf(out,
		     "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<testsuites>\n"
		     "  <testsuite name=\"perf-tests\" tests=\"%zu\" failures=\"%zu\" "
		     "skipped=\"%zu\">\n",
		     outcomes->len, counts[TEST_FAILED], counts[TEST_SKIPPED]);
	vec_for_each(outcome, outcomes)
		add_case(outcome, out);
	strbuf__add_str(out, "  </testsuite>\n</testsuites>\n");
}
