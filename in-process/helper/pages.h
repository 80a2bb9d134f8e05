/* Memory that is not the program's, and that a fork finds zeroed. It passes no hook of ours. */
#pragma once

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* From Linux 4.14. */
#define ADVICE_WIPE_ON_FORK 18

static inline void pages__free(void *pages, size_t size)
{
	syscall(SYS_munmap, pages, size);
}

/* Or NULL. */
static inline void *pages__new(size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): what the call returns */
	void *pages = (void *)syscall(SYS_mmap, NULL, size, (long)(PROT_READ | PROT_WRITE),
				      (long)(MAP_PRIVATE | MAP_ANONYMOUS), -1L, 0L);

	if (pages == MAP_FAILED)
		return NULL;
	if (madvise(pages, size, ADVICE_WIPE_ON_FORK) == 0)
		return pages;
	pages__free(pages, size);
	return NULL;
}
