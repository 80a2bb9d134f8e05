/* usage: split MILLISECONDS [STATUS]. Spends 75% of that CPU time in HEAVY and 25% in light. */
#include <stdlib.h>

#include "spent-time.h"

#ifndef HEAVY
#define HEAVY heavy
#endif
#ifndef HEAVY_PARTS
#define HEAVY_PARTS 3
#endif

static volatile unsigned long sink;

/* By the clock, so that the split holds whatever the code's alignment and the machine's load. */
#define SPIN_UNTIL(end)                           \
	while (spent_microseconds() < (end)) {    \
		for (long i = 0; i < 50000; i++)  \
			sink += (unsigned long)i; \
	}

__attribute__((noinline)) void HEAVY(long end)
{
	SPIN_UNTIL(end)
}

__attribute__((noinline)) void light(long end)
{
	SPIN_UNTIL(end)
	sink++;
}

int main(int argc, char **argv)
{
	const long round = 20000;
	long start = spent_microseconds();
	long end = start + (argc > 1 ? strtol(argv[1], NULL, 10) : 200) * 1000;

	for (; start < end; start += round) {
		HEAVY(start + round * HEAVY_PARTS / 4);
		light(start + round);
	}
	return argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
}
