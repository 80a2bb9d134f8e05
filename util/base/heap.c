#include "base/heap.h"

#include <malloc.h>

#include "base/memory.h"

/* Just under the most that glibc can be told to take from its heap at once. */
#define LARGEST_HEAP_BLOCK (31UL << 20)

void heap__expect_growth(void)
{
	char *room;

	if (!mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK + HUGE_PAGE / 2) ||
	    !mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_HEAP_BLOCK))
		return;
	room = huge_pages_pay() ? malloc(LARGEST_HEAP_BLOCK) : NULL;
	if (room)
		advise_huge_pages(room, LARGEST_HEAP_BLOCK);
	free(room);
}
