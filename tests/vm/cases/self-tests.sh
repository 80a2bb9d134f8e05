#!/bin/sh
# perf test passes for root and for an ordinary user, and fails with the reason when it is denied.
check_results() {
	[ "$(grep -c ': Ok$' results)" -eq 6 ] || fail "$(cat results)"
	expect 'hardware counters +: Skip' results
}

perf test 2>results || fail "$(cat results)"
check_results
as_user perf test 2>results || fail "$(cat results)"
check_results

sysctl -qw kernel.perf_event_paranoid=3
expect_refusal 'keep tracking +: FAILED.*perf_event_paranoid' as_user perf test dummy
