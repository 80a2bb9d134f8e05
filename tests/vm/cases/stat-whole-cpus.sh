#!/bin/sh
# stat -a, -C, -A, -G and the sums by core and socket.

# A CPU's clock runs whether it is busy or not, so half a second gives at least 500 ms on each.
at_least() {
	awk -F, -v least="$1" -v field="$2" '$field < least { exit 1 } END { exit !NR }' "$3" ||
		fail "a count is under $1 in: $(cat "$3")"
}

perf stat -a sleep 0.1 2>table
expect "stats for 'system wide'" table
expect "msec cpu-clock" table

perf stat -x, -a -e cpu-clock sleep 0.5 2>all
at_least 1000 1 all

perf stat -x, -C 1 -A -e cpu-clock sleep 0.5 2>one
expect '^CPU1,' one
expect_no '^CPU0,' one
at_least 500 2 one

perf stat -x, -a --per-core -e cpu-clock sleep 0.5 2>cores
[ "$(grep -Ec '^S[01]-D0-C[01],1,' cores)" = 2 ] || fail "not two cores: $(cat cores)"
at_least 500 3 cores

perf stat -x, -a --per-socket -e cpu-clock true 2>sockets
[ "$(awk -F, '{ cpus += $2 } END { print cpus }' sockets)" = 2 ] ||
	fail "not two CPUs: $(cat sockets)"

# The faults of a command that is held to CPU 1 are on that CPU.
perf stat -x, -a -A -e faults taskset 2 dd if=/dev/zero of=/dev/null bs=8000k count=1 2>by-cpu
grep '^CPU1,' by-cpu >busy
at_least 400 2 busy
perf stat -x, -a -A -e cpu-clock/cpu=1/ true 2>chosen
expect '^CPU1,' chosen
expect_no '^CPU0,' chosen

mkdir /sys/fs/cgroup/stat-busy /sys/fs/cgroup/stat-empty
# Until some controller is passed down, this kernel keeps perf_event from the groups too.
perf stat -a -e faults -G stat-busy true 2>early || expect cgroup.subtree_control early
expect_no 'not supported' early
echo +pids >/sys/fs/cgroup/cgroup.subtree_control
perf stat -x, -a -e faults,faults -G stat-busy,stat-empty \
	sh -c 'echo $$ >/sys/fs/cgroup/stat-busy/cgroup.procs; /bin/true' 2>groups
expect '^[1-9][0-9]*,,faults,stat-busy,' groups
expect '^(0|<not counted>),,faults,stat-empty,' groups
perf stat record -o counts.data -x, -a -e faults,cs --for-each-cgroup '^stat-' \
	sh -c 'echo $$ >/sys/fs/cgroup/stat-busy/cgroup.procs; /bin/true' 2>each
expect '^[1-9][0-9]*,,faults,stat-busy,' each
expect '^(0|<not counted>),,faults,stat-empty,' each
perf stat report -i counts.data -x, 2>reported
[ "$(cat each)" = "$(cat reported)" ] || fail "the report differs: $(cat each reported)"
rmdir /sys/fs/cgroup/stat-busy /sys/fs/cgroup/stat-empty

perf stat -x, -e syscalls:sys_enter_write --filter 'count == 7' \
	dd if=/dev/zero of=/dev/null bs=7 count=123 2>writes
expect '^123,,syscalls:sys_enter_write,' writes

expect_refusal "sysctl kernel.perf_event_paranoid=0'" as_user perf stat -a true
echo 0 >/proc/sys/kernel/perf_event_paranoid
as_user perf stat -a true
as_user perf doctor >verdicts
expect 'Whole CPUs.* yes' verdicts
echo 3 >/proc/sys/kernel/perf_event_paranoid
expect_refusal "sysctl kernel.perf_event_paranoid=2'" as_user perf stat true
