#!/bin/sh
# Recording the machine caches the binaries of processes that run, and not those of idle ones.
export HOME="$PWD"
for module in af_alg algif_hash wp512; do
	[ -d "/sys/module/$module" ] || insmod "$(find /lib/modules -name "$module.ko")"
done
depmod
spin_as idle
kill -STOP $!
cp /bin/kernel-hash busy
./busy wp512 &
busy=$!
await_command busy
rm busy
perf record -a -F 199 -o perf.data sleep 1
perf buildid-cache --list >cached
expect '/busy \(deleted\)$' cached
expect_no '/idle$' cached

# A module that is no longer loaded is named from its file.
kill "$busy"
wait "$busy" || true
rmmod wp512
perf report -i perf.data --stdio --sort dso,symbol >rows
expect '\[wp512\] +\[k\] wp512_process_buffer' rows
rmmod algif_hash af_alg
