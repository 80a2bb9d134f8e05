#!/bin/sh
# A case is a busybox script in cases/. It runs under `set -eu`, as root, in an empty folder, on two
# CPUs, with kernel.perf_event_paranoid at 2 and tracefs not mounted. On its PATH are perf, split
# (tests/programs/split.c) and the programs of tests/vm/programs/. It passes by reaching its end;
# its output is shown if it does not. What it leaves running is killed.

fail() {
	echo "$*"
	exit 1
}

skip() {
	echo "$*"
	exit 77
}

# expect PATTERN FILE: a line matches the extended regular expression.
expect() {
	grep -Eq -- "$1" "$2" || fail "no line matches '$1' in: $(head -n 40 "$2")"
}

expect_no() {
	[ -e "$2" ] || fail "$2 does not exist"
	! grep -Eq -- "$1" "$2" || fail "a line matches '$1' in: $(head -n 40 "$2")"
}

# expect_refusal PATTERN COMMAND...: the command fails, and its message matches.
expect_refusal() {
	pattern=$1
	shift
	! "$@" 2>refusal || fail "this should have failed: $*"
	expect "$pattern" refusal
}

# as_user COMMAND...: runs it as the ordinary user "user", whose id is 1000.
as_user() {
	# shellcheck disable=SC2016 # for the inner shell
	su -m user -c 'exec "$@"' -- sh "$@"
}

# await_command NAME: waits until a process of that name runs.
await_command() {
	until grep -qsx "$1" /proc/[0-9]*/comm; do sleep 0.05; done
}

# spin_as NAME [PREFIX...]: keeps a CPU busy in the background, under a name of its own.
spin_as() {
	spinner=$1
	shift
	cp /bin/split "$spinner"
	"$@" "./$spinner" 600000 &
	await_command "$spinner"
}
