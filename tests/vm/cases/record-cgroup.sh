#!/bin/sh
# -G sees one control group's processes.
mkdir /sys/fs/cgroup/watched
spin_as inside
echo $! >/sys/fs/cgroup/watched/cgroup.procs
spin_as outside

perf record -F 199 -a -e cpu-clock -G watched -o perf.data sleep 0.5
perf report -i perf.data --stdio --sort comm,symbol >rows
expect 'inside +\[\.\] heavy' rows
expect_no outside rows
expect_refusal absent perf record -a -e cpu-clock -G absent -o absent.data true
