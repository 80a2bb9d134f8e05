#!/bin/sh
# -u sees one user's processes.
spin_as of-user as_user
spin_as of-root

perf record -F 199 -u user -o perf.data sleep 0.5
perf report -i perf.data --stdio --sort comm,symbol >rows
expect 'of-user +\[\.\] heavy' rows
expect_no of-root rows
