/* What the programs that wait in known ways share. */
#pragma once

#include <stdlib.h>
#include <time.h>

static inline long long now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static inline void check(int succeeded)
{
	if (!succeeded)
		abort();
}
