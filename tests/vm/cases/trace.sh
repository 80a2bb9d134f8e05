#!/bin/sh
# trace sees the whole machine or the calls that start on one CPU, and works for an ordinary user.
perf trace -a -o all sh -c 'taskset -c 1 cat /proc/version; sleep 0.2'
expect 'ms\): sh/[0-9]+ execve\(filename: "/bin/sh"' all
expect ': perf-exec/[0-9]+ rt_sigprocmask' all
expect 'ms\): cat/[0-9]+ .*open' all
expect 'ms\): [a-z]+/[0-9]+ .*nanosleep\(' all

perf trace -a -s -o own sleep 0.5
expect '^ sleep \(' own
expect_no '^ perf \(' own

perf trace -C 1 -e sync,umask -o one sh -c 'taskset -c 1 sync; taskset -c 0 sh -c umask'
expect 'ms\): sync/[0-9]+ .*sync\(' one
expect_no umask one

perf trace -a -e sched:sched_switch --call-graph fp -o switches sleep 0.2
expect '^ +[0-9.]+ swapper/0 sched:sched_switch\(' switches
expect '^ +[0-9.]+ sleep/[0-9]+ sched:sched_switch\(prev_comm: "sleep"' switches
expect '^ +do_nanosleep \(\[kernel.kallsyms\]\)$' switches

perf trace record -a -o calls.data sh -c 'sync; true'
perf trace -i calls.data -o replayed
expect 'ms\): [a-z]+/[0-9]+ .*sync\(' replayed

sh -c 'while :; do umask 22; sleep 0.05; done' &
noisy=$!
perf trace -e umask -o heard --max-events 2
expect "/$noisy umask\\(mask: 0x12\\)" heard
perf trace -a -e umask --filter-pids "$noisy" -o unheard sleep 0.5
expect_no umask unheard

unshare -p -f --mount-proc perf trace -a -e umask -o inside sleep 0.5 2>said
expect 'outside this PID namespace' said
expect_no umask inside

expect_refusal 'remount,mode=755' as_user perf trace true
mount -o remount,mode=755,gid=1000 /sys/kernel/tracing
expect_refusal 'perf_event_paranoid=1' as_user perf trace true
echo 1 >/proc/sys/kernel/perf_event_paranoid
as_user perf trace cat /proc/version 2>mine
expect 'ms\): cat/[0-9]+ close\(' mine
expect_refusal 'perf_event_paranoid=-1' as_user perf trace -a true
