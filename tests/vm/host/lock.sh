#!/bin/sh
# The guest gets the kernel's perf 6.1, with its libraries.
before() {
	upstream=${UPSTREAM_PERF:-/usr/bin/perf}
	mkdir upstream
	cp "$upstream" upstream/perf
	ldd "$upstream" | grep -o '/[^ ]* (' | cut -d' ' -f1 | xargs cp -L -t upstream
}

after() {
	:
}
