/* Uses jemalloc's own calls wherever weak references find them, and leaks 1000 bytes. */
#include <stdint.h>
#include <stdlib.h>

#define WEAK __attribute__((weak))
#define ALIGNED_TO_4096 12
#define ZEROED 0x40

WEAK void *mallocx(size_t size, int flags);
WEAK void *rallocx(void *memory, size_t size, int flags);
WEAK size_t xallocx(void *memory, size_t size, size_t extra, int flags);
WEAK size_t sallocx(void *memory, int flags);
WEAK void dallocx(void *memory, int flags);
WEAK void sdallocx(void *memory, size_t size, int flags);
WEAK void free_sized(void *memory, size_t size);

static void *leaked;

static int tidy(void)
{
	char *memory = mallocx(300, ALIGNED_TO_4096 | ZEROED);
	int is_wrong = (uintptr_t)memory % 4096 || memory[299];

	memory[0] = 7;
	memory = rallocx(memory, 50000, ZEROED);
	is_wrong |= memory[0] != 7 || memory[49999] || sallocx(memory, 0) < 50000;
	is_wrong |= xallocx(memory, SIZE_MAX / 2, 0, 0) >= SIZE_MAX / 2;
	free(memory);
	dallocx(malloc(1), 0);
	sdallocx(malloc(20), 20, 0);
	free_sized(malloc(4000), 4000);
	return is_wrong;
}

static void leak(void)
{
	leaked = rallocx(malloc(600000), 1000, 0);
}

int main(void)
{
	leak();
	return tidy() || !leaked;
}
