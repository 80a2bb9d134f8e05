#!/bin/sh
# shellcheck disable=SC2016 # for awk
# Waits for the kernel's locks on all CPUs, as we and upstream see them in one recording.
upstream() {
	LD_LIBRARY_PATH=/from-host/upstream /from-host/upstream/perf "$@"
}

# agree FILTER ARGUMENT...: both tools print the same, once it has been through awk and sorted.
agree() {
	filter=$1
	shift
	perf lock --kallsyms kallsyms "$@" 2>&1 | awk "$filter" | sort >ours
	upstream lock --kallsyms kallsyms "$@" 2>&1 | awk "$filter" | sort >theirs
	[ -s ours ] || fail "lock $* printed nothing"
	diff ours theirs || fail "lock $* differs from upstream's"
}

expect_refusal 'sudo mount -t tracefs' as_user perf lock record -o user.data true
perf lock record -a -o perf.data mappers 60
cp /proc/kallsyms kallsyms

perf lock --kallsyms kallsyms contention -Y rwsem 2>callers
expect ' rwsem:W +(__vm_munmap|vm_mmap_pgoff)\+0x' callers
# Upstream names a thread only if it has renamed itself, and joins the idle tasks of all CPUs.
agree '$8 > 0 { $9 = ""; print }' contention -t
agree '$9 ~ /\+0x/ { waits[$9] += $1 } END { for (caller in waits) print caller, waits[caller] }' \
	contention --stack-skip 1
