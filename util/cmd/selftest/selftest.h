/* Tests of this binary against the running kernel. Each measures only the calling thread. */
#pragma once

#include "base/error.h"

struct selftest {
	const char *name;
	/* NULL for a pass. A test that this machine cannot run sets @skipped, and returns why. */
	struct error *(*run)(bool *skipped);
};

struct error *selftest_ring_wraps(bool *skipped);
struct error *selftest_sample_fields(bool *skipped);
struct error *selftest_fault_counts(bool *skipped);
struct error *selftest_breakpoint_counts(bool *skipped);
struct error *selftest_branch_counts(bool *skipped);
struct error *selftest_dummy_tracking(bool *skipped);
