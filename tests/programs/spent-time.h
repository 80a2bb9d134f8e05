/* The clock by which test programs decide how long to work. */
#pragma once

#include <time.h>

/* Far longer than any program works between two looks at the clock. */
#ifdef EMULATED
#define LONGEST_STEP_MICROSECONDS 1000000
#else
#define LONGEST_STEP_MICROSECONDS 5000
#endif

/*
 * The thread's CPU time since its first look. A host can stop a virtual CPU for many
 * milliseconds, as when it finds memory for a page. The kernel charges that to the thread, but no
 * timer fires in it. A long step therefore counts as a short one, and the program's samples are
 * never too few.
 */
static long spent_microseconds(void)
{
	static __thread long spent, last;
	struct timespec time;
	long now, step;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	now = time.tv_sec * 1000000 + time.tv_nsec / 1000;
	/* The clock of a fork starts anew. */
	step = last && now > last ? now - last : 0;
	last = now;
	spent += step < LONGEST_STEP_MICROSECONDS ? step : LONGEST_STEP_MICROSECONDS;
	return spent;
}
