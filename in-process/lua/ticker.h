/*
 * Calls a function from SIGPROF each time that one thread has used an interval of CPU time. A
 * process has one ticker, and its callers take turns. Functions that return int give 0 or an errno
 * value.
 */
#pragma once

#include <ucontext.h>

#include "base/compiler.h"

/*
 * Runs in the signal handler. @cpu_ns is the time that this tick stands for, which is several
 * intervals if it comes late. Returning false ends the ticks.
 */
typedef bool tick_function(void *data, const ucontext_t *interrupted, u64 cpu_ns);

/* Whether another profiler, such as jit.p, has a timer that sends SIGPROF. */
bool ticker__has_rival(void);
/* The usual CPU time between two ticks, which is never less than the kernel's own tick. */
u64 ticker__real_interval(u64 interval_ns);
/* For the calling thread. */
int ticker__start(u64 interval_ns, tick_function *tick, void *data);
/*
 * From any thread. No tick runs once it returns. Returns false if ticks were missed because SIGPROF
 * was blocked, or went to another handler.
 */
bool ticker__stop(void);
/* In the child of a fork, which has no timer. */
void ticker__forget(void);
/* Whether the caller is another signal's handler that interrupted a tick. */
bool ticker__is_interrupted(void);
