/* Tests of this binary against the running kernel. Each measures only the calling thread. */
#pragma once

#include "base/error.h"

struct test_context {
	int verbose;
	bool skipped;
};

struct selftest {
	const char *name;
	/* NULL for a pass. A test that this machine cannot run sets @skipped, and returns why. */
	struct error *(*run)(struct test_context *context);
};

struct error *selftest_ring_wraps(struct test_context *context);
struct error *selftest_sample_fields(struct test_context *context);
struct error *selftest_fault_counts(struct test_context *context);
struct error *selftest_breakpoint_counts(struct test_context *context);
struct error *selftest_branch_counts(struct test_context *context);
struct error *selftest_dummy_tracking(struct test_context *context);
struct error *selftest_symbols(struct test_context *context);
