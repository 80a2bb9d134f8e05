#!/bin/sh
# -C knows the code of a process that was started on another CPU, and so does each switched file.
cp /bin/split mover
# shellcheck disable=SC2016 # for the inner shell
taskset -c 0 perf record -F 199 -C 1 -o moved.data sh -c \
	'./mover 600000 & until grep -qsx mover /proc/$!/comm; do sleep 0.05; done
	sleep 0.2; taskset -p 2 $! >/dev/null; sleep 0.5; kill $!'
perf report -i moved.data --stdio --sort comm,symbol >moved
expect 'mover +\[\.\] heavy' moved

spin_as steady
# shellcheck disable=SC2016 # for the inner shell
perf record -N -F 199 -a --overwrite --switch-output -o ring.data sh -c \
	'sleep 0.3; kill -USR2 $PPID; until ls ring.data.2* 2>/dev/null; do sleep 0.05; done; sleep 0.3'
set -- ring.data.2*
[ $# = 2 ] || fail "there should be two files: $*"
for file; do
	perf report -i "$file" --stdio --sort comm,symbol >rows
	expect 'steady +\[\.\] heavy' rows
done
