#!/bin/bash
# shellcheck disable=SC2034,SC2154 # shared with tests/vm/run
# Two x86-64 CPUs without a PMU. The programs are the host's own.

KERNEL_PACKAGE=linux-image-cloud-amd64
MODULES=(af_alg algif_hash wp512)
EMULATOR=(qemu-system-x86_64 -cpu qemu64 -smp 2 -m 768 -serial "file:$work/console.log"
	-serial stdio)
KERNEL_OPTIONS=(console=ttyS0 results=ttyS1 no_timer_check)
ALL_CASES=(cases/*.sh)
compiler=${CC:-cc}

add_basic_tools() {
	cp "$(command -v busybox)" "$root/bin/busybox"
	cp "$host_perf" "$root/bin/perf"
}

add_tools() {
	add_basic_tools
}

add_libraries() {
	{ ldd "$root"/bin/* "$root"/lib/*.so.* 2>/dev/null || true; } | grep -o '/[^ ]* (' | cut -d' ' -f1 | sort -u |
		xargs cp -L --parents -t "$root"
}
