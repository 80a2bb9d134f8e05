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

# --all-cgroups names those that exist already, and those that are made meanwhile.
perf record -F 199 -a -e cpu-clock --all-cgroups -o all.data sh -c '
	mkdir /sys/fs/cgroup/watched/late
	echo 0 >/sys/fs/cgroup/watched/late/cgroup.procs
	exec split 300'
perf report -i all.data --stdio --sort comm,cgroup >rows
expect 'inside +/watched *$' rows
expect 'outside +/ *$' rows
expect 'split +/watched/late *$' rows
