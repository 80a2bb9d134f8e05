#!/bin/bash
# shellcheck disable=SC2034,SC2154 # shared with tests/vm/run
# The amd64 machine, with upstream's shell tests as its cases, and the GNU tools that they need.
# $NEWEST is the folder that scripts/newest-perf has filled. record_offcpu compares times, and can
# fail early on a busy host.

# shellcheck source=tests/vm/machines/amd64.sh
. machines/amd64.sh
ARCHITECTURE=amd64
KERNEL_OPTIONS+=(case_seconds=400)
TIME_LIMIT=2400
TOOLS=(arch awk basename bash bc cat cut date dd diff dirname env find getconf grep head hostname id
	ls lscpu mktemp perl readlink rm sed seq sleep tar taskset tr true uname wc xz xzcat)

rm -rf "$work/upstream-cases"
mkdir "$work/upstream-cases"
ALL_CASES=()
for name in $(grep -v '^#' upstream/outcomes.tsv | cut -f1 | uniq); do
	ALL_CASES+=("$work/upstream-cases/$name.sh")
	echo "sh /upstream/judge '$name'" >"${ALL_CASES[-1]}"
done

add_tools() {
	local python perl

	add_basic_tools
	for tool in "${TOOLS[@]}"; do cp -L "$(type -P "$tool")" "$root/bin/"; done
	python=/usr/lib/$(basename "$(realpath /usr/bin/python3)")
	perl=$(echo /usr/lib/*/perl-base)
	tar -ch -C / --exclude=test --exclude='config-*' "${python#/}" "${perl#/}" | tar -x -C "$root"
	ln -s ../bin "$root/usr/bin"
	cp -r upstream "$root/"
	cp -r "$NEWEST/root/usr/lib/perf-core/tests/shell" "$root/upstream/"
}
