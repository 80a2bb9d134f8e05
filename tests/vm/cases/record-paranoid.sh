#!/bin/sh
# What an ordinary user may record at each level. Level 3 is Debian's.
at_level() {
	sysctl -qw "kernel.perf_event_paranoid=$1"
	rm -f perf.data
}

record() {
	as_user perf record -F 199 -o perf.data "$@"
}

expect_event() {
	perf report -f -i perf.data --stdio --sort comm >rows
	expect "of event '$1'" rows
	expect '% +split' rows
}

at_level 3
expect_refusal perf_event_paranoid record true

at_level 2
record split 100
expect_event 'cpu-clock:u[pH]*'
expect_refusal perf_event_paranoid record -e cpu-clock:k true

at_level 1
record -e cpu-clock split 100
expect_event cpu-clock
expect_refusal perf_event_paranoid record -a true

for level in 0 -1; do
	at_level $level
	record -a -e cpu-clock split 100
	expect_event cpu-clock
done
