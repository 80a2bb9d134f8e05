/* usage: annotated CALLS. Nearly all of its time goes to one line. */
#include <stdlib.h>

static volatile unsigned long sink = 1, divisor = 3;

__attribute__((noinline)) void helper(void)
{
	sink += 7; /* the helper's line */
}

__attribute__((noinline)) void divide(int rounds)
{
	helper(); /* the call */
	for (int i = 0; i < rounds; i++)
		sink = ~sink / divisor / divisor / divisor / divisor + sink; /* the hot line */
	sink++;
}

int main(int argc, char **argv)
{
	for (long calls = strtol(argv[1], NULL, 10); calls > 0; calls--)
		divide(argc * 50000);
	return 0;
}
