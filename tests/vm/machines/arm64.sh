#!/bin/bash
# shellcheck disable=SC2034,SC2154 # shared with tests/vm/run
# Sixteen arm64 CPUs that sign return addresses. The kernel's own PMU driver counts their cycles.

KERNEL_PACKAGE=linux-image-cloud-arm64
MODULES=(af_alg algif_hash wp512)
# The guest's clock counts instructions, so that what it measures does not depend on the host's speed
# or load. The board has one serial port, and the results take another.
EMULATOR=("$work/cross/qemu" -M "virt,gic-version=3" -cpu "max,pauth-impdef=on" -smp 16 -m 1500
	-icount "shift=0,sleep=off" -serial "file:$work/console.log" -chardev "stdio,id=results"
	-device "pci-serial,chardev=results")
KERNEL_OPTIONS=(console=ttyAMA0 results=ttyS0)
ALL_CASES=(cases/arm64/*.sh cases/{kernel-module,probe-kernel,python,record-off-cpu,trace}.sh)
compiler=$work/cross/cc
sysroot=$work/cross/root

add_tools() {
	cp "$sysroot/bin/busybox" "$root/bin/busybox"
	cp -L "$sysroot/usr/bin/objdump" "$root/bin/objdump"
	cp "$work/build/perf" "$root/bin/perf"
	local stacks=("$compiler" -O2 -g -pthread -DEMULATED -DMICROSECONDS=200000 ../programs/stacks.c)
	"${stacks[@]}" -mbranch-protection=standard -o "$root/bin/stacks"
	"${stacks[@]}" -fomit-frame-pointer -o "$root/bin/stacks-frameless"
	local probed=("$compiler" -g -mbranch-protection=standard ../programs/probed.c)
	"${probed[@]}" -O0 -o "$root/bin/probed-O0"
	"${probed[@]}" -O2 -o "$root/bin/probed-O2"
	"$compiler" -O1 -g -D_GNU_SOURCE programs/arm64/oddities.c -o "$root/bin/oddities"
	"$compiler" -O2 ../programs/marked.c -o "$root/bin/marked"
	"$compiler" -O1 -DEMULATED ../programs/jit.c -o "$root/bin/jit"
	clang --target=armv7-linux-gnueabi -nostdlib -static -fuse-ld=lld programs/arm64/calls32.S \
		-o "$root/bin/calls32"
	add_go_program shop-debian go 0
	add_go_program shop-new "$PWD/../../build/runtimes/go/bin/go" 0
	add_go_program shop-cgo go 1
}

# add_go_program NAME GO CGO_ENABLED
add_go_program() {
	env -C ../programs/shop GOARCH=arm64 CGO_ENABLED="$3" CC="$compiler" GOFLAGS= \
		GOCACHE="$work/go-cache" GOTOOLCHAIN=local \
		"$2" build -buildvcs=false -ldflags='-s -w' -o "$root/bin/$1" .
}

# Copies what these files load, and what that loads in turn.
add_libraries_of() {
	local name found

	for name in $(readelf -d "$@" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | sort -u); do
		[ ! -e "$root/lib/$name" ] || continue
		found=$(find "$sysroot"/{,usr/}lib/aarch64-linux-gnu/ -name "$name" -print -quit)
		cp -L "$found" "$root/lib/$name"
		add_libraries_of "$found"
	done
}

add_libraries() {
	add_libraries_of "$root"/bin/* "$root"/lib/*.so.*
}
