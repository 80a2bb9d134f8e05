#!/bin/sh
# shellcheck disable=SC2016 # for awk and the inner shells
# The scheduler's events of all CPUs, held against a program of known habits and the kernel's books.
expect_refusal 'sudo mount -t tracefs' as_user perf sched record -o user.data true

# Its stat file gives a task's nanoseconds on a CPU and waiting for one, and its arrivals. The
# command's own would include its wait before the recording began, so a subshell does the work.
spin_as rival taskset -c 1
taskset -c 0 perf sched record -g -o perf.data taskset -c 1 sh -c '(contend 20; i=0
	while [ $i -lt 3000 ]; do i=$((i + 1)); done; read -r pid _ </proc/self/stat
	read -r books </proc/self/schedstat; echo $pid $books >books); :'
kill $!
perf sched latency >names 2>warnings
perf sched latency -p >threads
expect_no 'lost|missing' warnings
expect '^  hog:\(2\) ' names
expect '^  rival:[0-9]+ ' names
# Three spinners share the CPU, so each waits about twice as long as it runs.
awk '/^  hog:\(/ { ratio = $6 * $9 / $3; exit !(ratio > 1.4 && ratio < 2.8) }' names ||
	fail "the hogs' delays are off: $(cat names)"
read -r shell ran waited arrivals <books
awk -v name="sh:$shell" -v ran="$ran" -v waited="$waited" -v arrivals="$arrivals" '
	function near(a, b, slack) { return a > 0.85 * b - slack && a < 1.15 * b + slack }
	$1 == name { good = near($3, ran / 1e6, 20) && near($6 * $9, waited / 1e6, 40) &&
		near($6, arrivals, 5) }
	END { exit !good }' threads || fail "the kernel says $(cat books), and we: $(cat threads)"

perf sched timehist --state -wM >history
expect 'hog\[[0-9]+/[0-9]+\] .* R ' history
expect 'awakened: napper\[' history
expect '\[0001\] +rival\[' history
[ "$(grep -Ec ' napper\[.* S .* do_nanosleep <- hrtimer_nanosleep' history)" = 20 ] ||
	fail "there should be 20 naps in: $(grep napper history)"
# A nap's timer starts in the run before it, and ends with the wakeup.
awk '$3 ~ /^napper/ && $4 != "awakened:" && $4 != "migrated:" {
	if (napped) { naps++; short += ran + $4 - $5 < 19.9 }; ran = $6; napped = /do_nanosleep/ }
	END { exit naps != 20 || short }' history || fail "naps are off: $(grep napper history)"
perf sched script -G >events
expect 'sched:sched_switch: prev_comm=napper' events

# The recorder is stopped while its buffers overflow: left running, it may keep up.
perf sched record -m 1 -o lossy.data sh -c 'naps() { for _ in $(seq $1); do usleep 1000; done; }
	naps 3; kill -STOP $PPID; naps 50; kill -CONT $PPID; naps 10'
perf sched -i lossy.data latency >names 2>warnings
expect 'INFO: .* lost events' names
expect 'overlap lost events' warnings

expect_refusal 'remount,mode=755' as_user perf sched record -o user.data true
mount -o remount,mode=755,gid=1000 /sys/kernel/tracing
expect_refusal 'perf_event_paranoid=-1' as_user perf sched record -o user.data true
sysctl -qw kernel.perf_event_paranoid=-1
as_user perf sched record -o user.data contend 2
perf sched -f -i user.data latency >names
expect '^  napper:[0-9]+ ' names
mount -o remount,mode=700,gid=0 /sys/kernel/tracing
