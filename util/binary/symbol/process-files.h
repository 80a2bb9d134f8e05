/* A running process's files, which may lie in other mount and pid namespaces than ours. */
#pragma once

#include "base/compiler.h"

/* Opens the process's own /tmp; returns -1 if it is gone or has the same one as we have. */
int process__open_private_tmp(int pid);
/* The pid that it has in its own namespace; @pid if it is gone. */
int process__inner_pid(int pid);
/* On CLOCK_REALTIME, never later than the truth; 0 if it is gone. */
u64 process__start_time(int pid);

/* Opens perf-PID.map in @private_tmp, or with -1 in /tmp. Anyone can put a link there, so none is
 * followed. */
int jit_map__open(int private_tmp, int inner_pid);
