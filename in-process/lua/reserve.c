#include "in-process/lua/reserve.h"

#include <errno.h>
#include <sys/mman.h>

#define LARGEST (256UL << 20)
#define SMALLEST (8UL << 20)
#define ALIGNMENT 16

int reserve__open(struct reserve *reserve)
{
	/* The address space may be limited. */
	for (size_t size = LARGEST; size >= SMALLEST; size /= 2) {
		void *start = mmap(NULL, size, PROT_NONE,
				   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

		if (start == MAP_FAILED)
			continue;
		/* In a host that locks its memory, writable pages would all be made at once. */
		munlock(start, size);
		madvise(start, size, MADV_NOHUGEPAGE);
		if (mprotect(start, size, PROT_READ | PROT_WRITE) == 0) {
			*reserve = (struct reserve){ start, size, 0 };
			return 0;
		}
		munmap(start, size);
	}
	return ENOMEM;
}

void reserve__close(struct reserve reserve)
{
	munmap(reserve.start, reserve.size);
}

void *reserve__take(struct reserve *reserve, u64 size)
{
	void *taken = reserve->start + reserve->used;

	if (size > reserve->size - reserve->used)
		return NULL;
	reserve->used += ALIGN_UP(size, ALIGNMENT);
	return taken;
}
