#pragma once

#include <sys/time.h>
#include <time.h>

#include "base/compiler.h"

static inline u64 timespec_ns(struct timespec time)
{
	return (u64)time.tv_sec * NSEC_PER_SEC + (u64)time.tv_nsec;
}

static inline u64 clock_now_ns(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return timespec_ns(now);
}

static inline u64 monotonic_ns(void)
{
	return clock_now_ns(CLOCK_MONOTONIC);
}

static inline u64 timeval_ns(struct timeval time)
{
	return (u64)time.tv_sec * NSEC_PER_SEC + (u64)time.tv_usec * NSEC_PER_USEC;
}
