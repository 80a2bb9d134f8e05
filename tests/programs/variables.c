/* Writes to a page of its own in each kind of memory, and prints the address in the heap. */
#include <stdio.h>
#include <stdlib.h>

static volatile char initialized[1 << 17] = { 1 };
static volatile char zeroed[1 << 20];

int main(void)
{
	volatile char *allocated = malloc(1 << 16);

	initialized[0x10000] = 1;
	zeroed[0x80000] = 1;
	allocated[0x8000] = 1;
	printf("%lx\n", (unsigned long)&allocated[0x8000]);
	free((void *)allocated);
	return 0;
}
