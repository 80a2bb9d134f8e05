/* This system, and its processes, which may be in other mount and pid namespaces than ours. */
#pragma once

#include <sys/utsname.h>

#include "base/compiler.h"

/* What uname() says. It lasts as long as the calling thread. */
const struct utsname *host_system(void);

struct thread_stat {
	char state; /* the letter that ps shows; 0 if the thread is gone */
	int parent;
	int cpu;	 /* that it last ran on */
	u64 start_ticks; /* since the boot */
	/* Of its program; 0 within exec, and without the right to trace it. */
	u64 start_of_code, start_of_stack;
};

struct thread_stat thread__stat(int pid, int tid);
/* Opens the process's own /tmp; returns -1 if it is gone or has the same one as we have. */
int process__open_private_tmp(int pid);
/* The pid that it has in its own namespace; @pid if it is gone. */
int process__inner_pid(int pid);
/* On CLOCK_REALTIME, never later than the truth; 0 if it is gone. */
u64 process__start_time(int pid);

/* Opens perf-PID.map in @private_tmp, or with -1 in /tmp. It follows nobody's link there. */
int jit_map__open(int private_tmp, int inner_pid);
void jit_map__remove(int private_tmp, int inner_pid);
/* Through the process's own descriptor, for a map that an earlier recording has removed. */
int jit_map__open_unlinked(int pid, int inner_pid);
/* Looks where the process would write it, at its descriptors, and under its pid in our /tmp. */
int jit_map__open_of(int pid);
