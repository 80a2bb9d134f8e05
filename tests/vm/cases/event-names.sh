#!/bin/sh
# A mistyped event leaves tracefs alone; a tracepoint mounts it.
expect_refusal "did you mean 'cycles'" perf record -o perf.data -e cyles:u true
expect_no tracefs /proc/mounts
expect_refusal "did you mean 'sched:sched_switch'" perf record -o perf.data -e sched:sched_swich true
expect tracefs /proc/mounts

# A probe's name may look like modifiers.
echo 'p:mine/k do_exit' >/sys/kernel/tracing/kprobe_events
perf record -o perf.data -e mine:k sh -c '/bin/true; /bin/true'
perf report -i perf.data --stdio >rows
expect "of event 'mine:k'" rows
echo >/sys/kernel/tracing/kprobe_events
