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

/* Meanwhile its frame's function is a pointer to nowhere. */
int plugin_spin_in_broken_frame(void *L)
{
	const int base_in_thread = 4, function_below_base = 2;
	volatile unsigned long *slot = ((unsigned long **)L)[base_in_thread] - function_below_base;
	unsigned long function = *slot;

	*slot = function >> 47 << 47 | 0x10000;
	plugin_spin(L);
	*slot = function;
	return 0;
}
