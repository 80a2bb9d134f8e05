#!/bin/sh
# Each mode finds the callers, with signed return addresses and without frame pointers.

# fold MODE PROGRAM SCENE
fold() {
	perf record -e cpu-clock:u -F 299 -m 512 --call-graph "$1" -o perf.data "$2" "$3" 2>messages
	perf export --format folded --no-inline -i perf.data -o folded
}

any='[^;]+'
main="$any;_start;__libc_start_main;$any;main"
for program in stacks stacks-frameless; do
	for mode in auto dwarf; do
		fold $mode $program signal
		expect_stacks hot "$main;interrupted;(g?signal|raise);$any;__kernel_rt_sigreturn;handler" folded
	done
	fold auto $program thread
	expect_stacks hot "$any;$any;$any;thread_body" folded
	fold auto $program libc
	expect_stacks hot "$main;through_libc;($any;)+compare" folded
	fold auto $program vdso
	expect_stacks __kernel_clock_gettime "$main;(ask_the_time|ask_the_time;spent_microseconds)(;clock_gettime)?" folded
	fold auto $program plt
	expect_stacks 'pthread_getspecific@plt' "$main;call_through_plt" folded
	expect_no incomplete messages
done

# Each call binds its symbol anew, through a trampoline whose table leaves out what the PLT pushed.
# At this rate, samples fall on every instruction of both.
perf record -e cpu-clock:u -F 9999 -m 1024 --call-graph auto,8192 -o perf.data \
	env LD_BIND_NOT=1 stacks plt 2>messages
perf export --format folded --no-inline -i perf.data -o folded
expect "^$main;call_through_plt(;$any){3}" folded
expect_no 'call_through_plt;call_through_plt' folded

# These two never save their return address, which the kernel's walk therefore misses.
fold fp stacks plt
expect_stacks 'pthread_getspecific@plt' "$main;call_through_plt" folded
expect_stacks 'pthread_getspecific' "$main;call_through_plt" folded
expect_no incomplete messages
# This one has a frame, so nothing is added.
fold fp stacks recursion
expect_stacks hot "$any;\[truncated\](;recurse)+" folded

fold fp stacks-frameless libc
expect 'no frame pointers in stacks-frameless' messages
