#!/bin/sh
# Stripped Go programs have their callers, or a mark where the kernel cannot reach the goroutine.

# fold PROGRAM ROUNDS WORK
fold() {
	perf record -e cpu-clock:u -F 4999 -m 512 --call-graph auto -o perf.data "$@" 2>messages
	perf export --format folded --no-inline -i perf.data -o noted
	grep -v '^\[note\]' noted >folded
}

# expect_percent LEAST MOST PATTERN: the share of the folded stacks that match.
expect_percent() {
	percent=$(awk -v wanted="$3" '{ all += $NF } $1 ~ wanted { some += $NF }
		END { print int(100 * some / all) }' folded)
	if [ "$percent" -lt "$1" ] || [ "$percent" -gt "$2" ]; then
		fail "$percent% of $program match '$3' in: $(sort -k 2 -r -n folded | head -n 20)"
	fi
}

main='[^;]+;runtime.goexit;runtime.main;main.main;main.(big|small)'
roots='^[^;]+;(runtime.(goexit|mcall|morestack|mstart|rt0_go|sigtramp|cgoSigtramp)|.truncated.)'
for program in shop-debian shop-new shop-cgo; do
	# Of its first 100 turns, 75 are big's.
	fold $program 100 compute
	expect_stacks main.spin "$main;main.compute" folded
	expect_percent 99 100 "$roots"
	expect_percent 0 0 truncated
	expect_percent 71 79 'main.big;main.compute'

	fold $program 100 clock
	expect_percent 0 0 truncated
	expect_percent 95 100 "^$main;main.readClock"

	# The collector's workers have only one caller, and a closure is run by its maker.
	fold $program 60 allocate
	expect_percent 99 100 "$roots"
	expect '^[^;]+;runtime.goexit;([^;]+;)?runtime.gcBgMarkWorker;runtime.systemstack;' folded
	expect_no 'truncated.;runtime.systemstack;runtime.(gcBgMarkWorker|.\*mheap..alloc).func' folded
	sed -n 's/;main.allocate[; ].*/;main.allocate 1/p' folded >callers
	expect_stacks main.allocate "$main" callers
	expect_percent 0 33 truncated
done

# Go clears the frame pointer to call C.
fold shop-cgo 100 c
expect_percent 90 100 '^shop-cgo;.truncated.;runtime.asmcgocall;.shop-cgo.;.shop-cgo.$'
expect 'found no way back' messages
