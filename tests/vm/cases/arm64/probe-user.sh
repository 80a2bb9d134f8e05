#!/bin/sh
# Uprobes read arguments, variables and return values, where return addresses are signed too.
cat >expected <<'END'
call: left=-1 right=20 answer=42
call__return: arg1=19
call: left=0 right=20 answer=42
call__return: arg1=20
text: who="you" arg2=2
walk: y=-4 name="inner" sides=7
END
for program in /bin/probed-O0 /bin/probed-O2; do
	# shellcheck disable=SC2016 # for perf
	perf probe -q -x $program -a 'p:call=add_pair left right answer' \
		-a 'p:call=add_pair%return $retval:s32' -a 'p:text=greet who=+0(%x0):string %x1:s64' \
		-a 'p:walk=measure shape->corner.y shape->next->name:string shape->sides[2]'
	perf record -m 16 -g -o perf.data -e 'p:*' $program 2 you
	perf script -i perf.data -G -F event,trace | sed -E 's/^ *p://; s/ +\([^)]*\)//; s/ +$//' >hits
	diff expected hits
	perf export --format folded --no-inline -e p:text -i perf.data -o folded
	expect_stacks greet '.*;__libc_start_main;[^;]+;main' folded
	perf probe -q -d 'p:*'
done

# An SDT event with a semaphore, and arguments in registers, in memory and in the note itself.
perf probe -q -x /bin/marked '%order item=arg2:string arg1 arg3 arg4 arg5'
perf record -m 16 -o perf.data -e sdt_shop:order marked tea
perf script -i perf.data -F trace >hits
expect 'item="tea" arg1=-2 arg3=-300 arg4=-7 arg5=30$' hits

# The implementation that this processor uses is among those probed.
perf probe -q -x /lib/libc.so.6 'p:length=strlen text=+0(%x0):string'
perf record -m 16 -o perf.data -e p:length oddities measured
perf script -i perf.data -F trace >hits
expect 'text="measured"' hits

expect_refusal 'cannot step over' perf probe -x /bin/oddities increment
expect_refusal 'follows an exclusive load' perf probe -x /bin/oddities increment+4
perf probe -q -x /bin/oddities p:after=increment+12
perf stat -x, -e p:after oddities 2>counts
expect '^[1-9][0-9]*,,p:after,' counts
expect_refusal 'this kernel cannot probe' perf probe -x /bin/calls32 -f 0x100
perf probe -q -d 'p:*'
