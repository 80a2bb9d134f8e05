/*
 * The calls that only some allocators have: jemalloc's, and C23's sized frees. A program may test
 * for them by weak references, which find these. So each also works over plain malloc().
 */
#include <dlfcn.h>
#include <malloc.h>

#include "in-process/heap/allocator.h"
#include "in-process/heap/sampler.h"

/* In jemalloc's flags. */
#define LOG_OF_ALIGNMENT 0x3f
#define ZEROED 0x40

INTERPOSED void *mallocx(size_t size, int flags);
INTERPOSED void *rallocx(void *memory, size_t size, int flags);
INTERPOSED size_t xallocx(void *memory, size_t size, size_t extra, int flags);
INTERPOSED size_t sallocx(void *memory, int flags);
INTERPOSED size_t nallocx(size_t size, int flags);
INTERPOSED void dallocx(void *memory, int flags);
INTERPOSED void sdallocx(void *memory, size_t size, int flags);
INTERPOSED void free_sized(void *ptr, size_t size);
INTERPOSED void free_aligned_sized(void *ptr, size_t alignment, size_t size);

static struct {
	__typeof__(mallocx) *mallocx;
	__typeof__(rallocx) *rallocx;
	__typeof__(xallocx) *xallocx;
	__typeof__(sallocx) *sallocx;
	__typeof__(nallocx) *nallocx;
	__typeof__(dallocx) *dallocx;
	__typeof__(sdallocx) *sdallocx;
} next;
static bool is_found;

#define FIND(name) (next.name = dlsym(RTLD_NEXT, #name))

/* A later search would end the program's dlerror(). Another library's constructor may be first. */
static __attribute__((constructor(HELPER_START_ORDER))) void find_next(void)
{
	u64 distance = bytes_until_sample;

	if (is_found)
		return;
	allocator__find();
	/* A failure allocates its message. */
	bytes_until_sample = UINT64_MAX;
	FIND(mallocx);
	FIND(rallocx);
	FIND(xallocx);
	FIND(sallocx);
	FIND(nallocx);
	FIND(dallocx);
	FIND(sdallocx);
	dlerror();
	bytes_until_sample = distance;
	is_found = true;
}

#define NEXT(name) (likely(is_found) ? next.name : (find_next(), next.name))

static void *allocate_plainly(size_t size, int flags)
{
	void *memory = memalign((size_t)1 << (flags & LOG_OF_ALIGNMENT), size);

	return memory && flags & ZEROED ? memset(memory, 0, malloc_usable_size(memory)) : memory;
}

static void *move_plainly(void *memory, size_t size, int flags)
{
	void *moved = allocate_plainly(size, flags);

	if (moved) {
		memcpy(moved, memory, MIN(malloc_usable_size(moved), malloc_usable_size(memory)));
		free(memory);
	}
	return moved;
}

void *mallocx(size_t size, int flags)
{
	return NEXT(mallocx) ? SAMPLED(next.mallocx(size, flags), size) :
			       allocate_plainly(size, flags);
}

void *rallocx(void *memory, size_t size, int flags)
{
	if (!NEXT(rallocx))
		return move_plainly(memory, size, flags);
	if (unlikely(sampled__may_have((uintptr_t)memory)))
		return SAMPLED(sampler__move(next.rallocx, memory, size, flags), size);
	return SAMPLED(next.rallocx(memory, size, flags), size);
}

/* It resizes in place, and returns less than @size if it cannot. */
size_t xallocx(void *memory, size_t size, size_t extra, int flags)
{
	size_t usable;

	if (!NEXT(xallocx))
		return malloc_usable_size(memory);
	usable = next.xallocx(memory, size, extra, flags);
	if (usable < size)
		return usable;
	size += MIN(extra, usable - size);
	sampler__release(memory);
	if (sampler__is_due(size))
		sampler__take(memory, size);
	return usable;
}

size_t sallocx(void *memory, int flags)
{
	return NEXT(sallocx) ? next.sallocx(memory, flags) : malloc_usable_size(memory);
}

size_t nallocx(size_t size, int flags)
{
	return NEXT(nallocx) ? next.nallocx(size, flags) : size;
}

void dallocx(void *memory, int flags)
{
	if (NEXT(dallocx)) {
		sampler__release(memory);
		next.dallocx(memory, flags);
	} else {
		free(memory);
	}
}

void sdallocx(void *memory, size_t size, int flags)
{
	if (NEXT(sdallocx)) {
		sampler__release(memory);
		next.sdallocx(memory, size, flags);
	} else {
		free(memory);
	}
}

/* The size is only a hint. */
void free_sized(void *ptr, size_t size)
{
	free(ptr);
}

void free_aligned_sized(void *ptr, size_t alignment, size_t size)
{
	free(ptr);
}
