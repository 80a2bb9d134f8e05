#include "base/heap.h"

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "base/memory.h"
#include "base/pool.h"
#include "base/thread.h"

/* Just under the most that glibc can be told to take from its heap at once. */
#define LARGEST_HEAP_BLOCK (31UL << 20)
#define USUAL_MAPPED_BLOCK (2 * HUGE_PAGE)
#define USUAL_HEAP_STEP (128UL << 10)
#define PREFAULTED_HEAP_STEP (8UL << 20)
/* Each call holds up the other threads' changes to the address space. */
#define PREFAULTED_AT_ONCE (256UL << 10)
#define POLL_MICROSECONDS 300

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

struct prefaulter {
	pthread_t thread;
	char *next;
	atomic_bool ends;
};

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
	mallopt(M_MMAP_THRESHOLD, USUAL_MAPPED_BLOCK);
}

static char *heap_end(void)
{
	char *end = sbrk(0);

	return end - (uintptr_t)end % (size_t)getpagesize();
}

/* Populating changes no byte, so it does not matter who owns them by then. */
static void *prefault(void *argument)
{
	struct prefaulter *prefaulter = argument;
	char *next = prefaulter->next;

	while (!prefaulter->ends) {
		char *end = heap_end();
		size_t size = end > next ? MIN((size_t)(end - next), PREFAULTED_AT_ONCE) : 0;

		if (!size)
			usleep(POLL_MICROSECONDS);
		else if (madvise(next, size, MADV_POPULATE_WRITE) && errno == EINVAL)
			break; /* before Linux 5.14 */
		next = MIN(next + size, end);
	}
	return NULL;
}

struct prefaulter *prefaulter__start(void)
{
	autofree struct prefaulter *prefaulter = xcalloc(1, sizeof(*prefaulter));

	if (huge_pages_pay() || !pool__default_workers())
		return NULL;
	prefaulter->next = heap_end();
	if (thread_start(&prefaulter->thread, prefault, prefaulter))
		return NULL;
	mallopt(M_TOP_PAD, PREFAULTED_HEAP_STEP);
	mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK);
	return steal(prefaulter);
}

void prefaulter__end(struct prefaulter *prefaulter)
{
	if (!prefaulter)
		return;
	prefaulter->ends = true;
	pthread_join(prefaulter->thread, NULL);
	free(prefaulter);
	mallopt(M_TOP_PAD, USUAL_HEAP_STEP);
	mallopt(M_MMAP_THRESHOLD, USUAL_MAPPED_BLOCK);
}
