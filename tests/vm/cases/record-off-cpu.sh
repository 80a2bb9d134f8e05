#!/bin/sh
# --off-cpu on all CPUs: a thread that was asleep already counts, and one that exits stops counting.
cp /bin/busybox sleep
./sleep 600 &
sleeper=$!
await_command sleep

perf record --off-cpu -F 99 -a -o all.data -- sh -c 'usleep 300000; usleep 2000000'
perf script -i all.data -G -F comm,tid,period,event >waits
awk -v tid="$sleeper" '$2 == tid { sum += $3 } END { exit !(sum > 2e9) }' waits ||
	fail "the sleeper has less than two seconds in: $(grep " $sleeper " waits)"
awk '$1 == "usleep" && /blocked/ && !first { first = $2 } first && $2 == first { sum += $3 }
	END { exit !(sum > 1e8 && sum < 2e9) }' waits ||
	fail "the first usleep has not its own time in: $(grep usleep waits)"
expect_no '^ *swapper .*offcpu-time' waits
expect_no tracefs /proc/mounts

# A timer wakes it from outside the program.
awk '$1 == "usleep" && /offcpu-time/ { if (slept[$2]) print; slept[$2] = /blocked/ && $3 > 5e7 }' \
	waits >woken
expect runnable woken

# A lock's holder is named, and so is the timer that it slept for.
perf waits -q -F 49 -- culprits chain >summary
expect 'mutex outer_lock' summary
expect 'released by middle \([0-9]+\) in ' summary
expect 'waiting for timer in back' summary
perf record -q --off-cpu -F 49 -o timer.data usleep 200000
perf script -i timer.data --json >waits
expect '"waker": ?\{"kind": ?"timer"' waits

# Stacks need no more than paranoid level 1, and wake-ups do.
echo 1 >/proc/sys/kernel/perf_event_paranoid
as_user perf record --off-cpu -o user.data usleep 200000 2>messages
expect 'wake-ups are not seen' messages
as_user perf script -i user.data >stacks
expect '\[blocked\]' stacks
expect 'kernel.kallsyms|ffffffff' stacks

# expect_woken FILE: each nap of "starved" is blocked time and then runnable time. A stalled CPU
# changes their lengths, and not their order.
expect_woken() {
	read -r tid _ span <counted
	perf script -i "$1" --tid "$tid" --time "$span" -G -F period,event >states
	awk '/offcpu-time/ { naps += /blocked/; woken += slept && /runnable/; slept = /blocked/ }
		END { exit !(naps >= 20 && woken == naps) }' states ||
		fail "$1: not every nap ends as runnable in: $(grep offcpu-time states)"
}

# Timers wake it on a busy CPU, and the kernel tells that only to the events of what runs there.
perf record -q --off-cpu -F 49 -o command.data starved >counted
expect_woken command.data
perf record -q --off-cpu -F 49 -o cpus.data -a starved >counted
expect_woken cpus.data
unshare -pf --mount-proc perf record -q --off-cpu -F 49 -o namespace.data starved >counted
expect_woken namespace.data

# Without wake-ups, the total is the kernel's own count.
as_user perf record -q --off-cpu -F 49 -o level-1.data starved >counted
read -r tid truth span <counted
perf export -q --format folded -e offcpu-time -i level-1.data -f --tid "$tid" --time "$span" >stacks
awk -v truth="$truth" '/\[runnable\]/ { sum += $NF }
	END { exit !(sum > 0.8 * truth && sum < 1.2 * truth) }' stacks ||
	fail "the kernel counted $truth, and we: $(cat stacks)"

mount -t tracefs tracefs /sys/kernel/tracing
starved wait >counted &
await_command starved
perf record -q --off-cpu -F 49 -o attached.data -p $! -- sh -c "kill -USR1 $!; exec sleep 600"
expect_woken attached.data

# A user's thread that sleeps throughout counts too.
cp /bin/busybox usleep
as_user ./usleep 600000000 &
await_command usleep
perf record -q --off-cpu -F 49 -o owner.data -u user -- sleep 1
perf script -i owner.data -G -F comm,period,event >waits
awk '$1 == "usleep" && /blocked/ { sum += $2 } END { exit !(sum > 9e8) }' waits ||
	fail "the sleeper has less than a second in: $(cat waits)"
