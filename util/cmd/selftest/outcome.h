/* One run of one test, and the JUnit report of many. */
#pragma once

#include "base/strbuf.h"
#include "base/vec.h"
#include "cmd/selftest/selftest.h"

enum test_result {
	TEST_FAILED,
	TEST_SKIPPED,
	TEST_PASSED
};

struct test_outcome {
	const char *name;
	enum test_result result;
	u64 nanoseconds;
	char reason[1024]; /* empty for a pass */
};

typedef VEC(struct test_outcome) test_outcomes;

/* In a child of its own, a crash is only that test's failure. */
struct test_outcome selftest__run(const struct selftest *test, bool in_child, int verbose);
void test_outcomes__format_junit(const test_outcomes *outcomes, struct strbuf *out);
