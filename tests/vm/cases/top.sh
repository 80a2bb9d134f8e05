#!/bin/sh
# top sees the whole machine, one CPU or one user, and processes that start while it runs.
spin_as on-first taskset -c 0
spin_as on-second as_user taskset -c 1

watch() {
	perf top -F 199 -d 0.5 --iterations 3 -s comm,dso,symbol "$@"
}

watch >all
expect 'Hz cpu-clock.*\(all, 2 CPUs\)' all
expect 'on-first +on-first +\[\.\] heavy' all
expect 'on-second +on-second +\[\.\] heavy' all

watch -C 1 >one
expect '\(all, CPU: 1\)' one
expect 'on-second +\[\.\] heavy' one
expect_no on-first one

watch -u user >of-user
expect '\(uid: user, 2 CPUs\)' of-user
expect 'on-second +\[\.\] heavy' of-user
expect_no on-first of-user

perf top -a -F 199 -d 0.3 -s comm,dso,symbol >later &
top=$!
until grep -q PerfTop later; do sleep 0.1; done
cp /bin/split latecomer
./latecomer 600
dd if=/dev/zero of=/dev/null bs=1M count=1000
shown=$(grep -c PerfTop later)
until [ "$(grep -c PerfTop later)" -gt $((shown + 1)) ]; do sleep 0.1; done
kill "$top"
expect 'latecomer +latecomer +\[\.\] heavy' later
expect 'dd +\[kernel\] +\[k\] [a-z_]+' later

expect_refusal perf_event_paranoid as_user perf top -a --iterations 1
