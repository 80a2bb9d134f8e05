#!/bin/sh
# The agent on the whole machine, and on a cgroup that is made anew, with the unit's privileges.
count_pieces() {
	find "$1" -name 'piece-*' 2>/dev/null | wc -l
}

await_pieces() {
	wanted=$(($(count_pieces "$1") + $2))
	until [ "$(count_pieces "$1")" -ge $wanted ]; do
		kill -0 "$agent" || fail "the agent has ended: $(cat said)"
		sleep 0.2
	done
}

start_unit() {
	with-capabilities 1000 "$(sed -n 's/^AmbientCapabilities=//p' /from-host/unit)" \
		/bin/perf agent --interval 1s -a "$@" 2>said &
	agent=$!
}

has_admin() {
	[ $((0x$(sed -n 's/^CapPrm:.//p' "/proc/$agent/status") >> 21 & 1)) = 1 ]
}

start_service() {
	mkdir "$service"
	spin_as "$1"
	spinning=$!
	echo $spinning >"$service/cgroup.procs"
}

stop_service() {
	kill $spinning
	wait $spinning || true
	until rmdir "$service" 2>/dev/null; do sleep 0.05; done
}

container=0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
service=/sys/fs/cgroup/docker-$container.scope
spin_as outside
outside=$!

perf agent --dir one --interval 1s -G "${service##*/}" 2>said &
agent=$!
until grep -q "waiting for the cgroup" said; do sleep 0.1; done
kill -USR2 $agent
start_service before
await_pieces one 3
stop_service
start_service after
await_pieces one 4
kill $agent
wait $agent || fail "$(cat said)"
rm before
perf report -i one --stdio --no-children -g none --sort comm,symbol,cgroup >rows
expect "before +\[\.\] heavy +/docker-$container" rows
expect "after +\[\.\] heavy +/docker-$container" rows
expect_no outside rows

mkdir all
chown user all
chmod 700 outside
start_unit --dir all
await_pieces all 3
! has_admin || fail "it has kept CAP_SYS_ADMIN"
kill -9 $agent
wait $agent || true
kill $outside
stop_service
rm outside after
perf export -f -i all --format folded >stacks 2>warnings
expect_stacks heavy '(outside|after);.*;main' stacks
expect '^outside;.*;heavy ' stacks
expect '^after;.*;heavy ' stacks
expect_no '^swapper[^;]*;.*default_idle [0-9]+$' stacks
expect_no 'not measured|no Python frames|cannot' said
perf report -f -i all --stdio --no-children -g none --sort dso,symbol >rows
expect 'kernel.kallsyms\] +\[k\] [a-z_]' rows

# Debian's own setting, with waits, and a container whose binary only it can see.
mkdir contained mounted "$service"
chown user contained
unshare -m sh -c "echo 0 >$service/cgroup.procs; mount -t tmpfs none mounted
	cp /bin/split mounted/inside; exec mounted/inside 600000" &
spinning=$!
await_command inside
echo 3 >/proc/sys/kernel/perf_event_paranoid
start_unit --dir contained --off-cpu --runtimes none
await_pieces contained 4
kill $agent
wait $agent || fail "$(cat said)"
echo 2 >/proc/sys/kernel/perf_event_paranoid
stop_service
perf report -f -i contained --stdio --no-children -g none --sort comm,symbol,cgroup >rows
expect "inside +\[\.\] heavy +/docker-$container" rows
perf export -f -i contained -e cpu-clock --format folded >stacks 2>warnings
expect_stacks heavy 'inside;_start;.*;main' stacks
perf waits -f -i contained >waited
expect 'inside' waited
