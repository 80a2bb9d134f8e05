#!/bin/sh
# -a sees processes that ran before it began, with their symbols; -C sees one CPU's.
spin_as on-first taskset -c 0
spin_as on-second taskset -c 1

perf record -F 199 -a -o all.data sleep 0.5
perf report -i all.data --stdio --sort comm,symbol >all
expect 'on-first +\[\.\] heavy' all
expect 'on-second +\[\.\] heavy' all

perf record -F 199 -C 1 -o one.data sleep 0.5
perf report -i one.data --stdio --sort comm,symbol >one
expect 'on-second +\[\.\] heavy' one
expect_no on-first one
