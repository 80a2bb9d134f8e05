/* Allocates a fixed amount in steady(), and in copy() through the C library as much as asked. */
#include <stdlib.h>
#include <string.h>

static void *volatile kept;
static char text[10000];

static __attribute__((noipa)) void steady(void)
{
	for (int i = 0; i < 2000; i++)
		free(kept = malloc(100000));
}

static __attribute__((noipa)) void copy(long times)
{
	for (long i = 0; i < times; i++)
		free(kept = strdup(text));
}

int main(int argc, char **argv)
{
	memset(text, 'x', sizeof(text) - 1);
	steady();
	copy(atol(argv[1]));
	return 0;
}
