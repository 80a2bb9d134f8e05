/* A library to load while a profile is running. -DWORK=name names its busy function. */
#include <time.h>

#ifndef WORK
#define WORK work
#endif

__attribute__((noinline)) static void WORK(void)
{
	for (volatile int i = 0; i < 10000000; i++)
		continue;
}

int plugin_spin(void *L)
{
	for (clock_t deadline = clock() + CLOCKS_PER_SEC / 8; clock() < deadline;)
		WORK();
	return 0;
}
