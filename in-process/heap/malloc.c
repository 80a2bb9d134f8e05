/* malloc() and its family. Each passes on to the next allocator, by a jump unless it is sampled. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <malloc.h>

#include "in-process/heap/allocator.h"
#include "in-process/heap/sampler.h"

#define EARLY_ROOM (16 << 10)

static struct {
	__typeof__(malloc) *malloc;
	__typeof__(calloc) *calloc;
	__typeof__(realloc) *realloc;
	__typeof__(free) *free;
	__typeof__(posix_memalign) *posix_memalign;
	__typeof__(aligned_alloc) *aligned_alloc, *memalign;
	__typeof__(malloc) *valloc, *pvalloc;
	uintptr_t start, end;
} next;
static bool is_found, is_finding;

/* For what dlsym() allocates while we look for the allocator. It is never used again. */
static u8 early[EARLY_ROOM] __attribute__((aligned(16)));
static size_t early_used;

static void *allocate_early(size_t size)
{
	void *memory = early + early_used;

	if (size >= EARLY_ROOM - early_used)
		return NULL;
	early_used += ALIGN_UP(size + 1, 16);
	return memory;
}

static inline bool is_early(const void *memory)
{
	return (uintptr_t)memory - (uintptr_t)early < EARLY_ROOM;
}

static int note_extent(struct dl_phdr_info *object, size_t size, void *unused)
{
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		uintptr_t start = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;

		if (object->dlpi_phdr[i].p_type != PT_LOAD ||
		    (uintptr_t)next.malloc - start >= object->dlpi_phdr[i].p_memsz)
			continue;
		next.start = start;
		next.end = start + object->dlpi_phdr[i].p_memsz;
	}
	return next.end != 0;
}

#define FIND(name) (next.name = dlsym(RTLD_NEXT, #name))

/* The first allocation comes before a second thread can start. */
bool allocator__find(void)
{
	if (is_found || is_finding)
		return is_found;
	is_finding = true;
	FIND(malloc);
	FIND(calloc);
	FIND(realloc);
	FIND(free);
	FIND(posix_memalign);
	FIND(aligned_alloc);
	FIND(memalign);
	FIND(valloc);
	FIND(pvalloc);
	dl_iterate_phdr(note_extent, NULL);
	return is_found = true;
}

bool allocator__has(const void *address)
{
	return (uintptr_t)address - next.start < next.end - next.start;
}

#define IS_READY() (likely(is_found) || allocator__find())

INTERPOSED void *malloc(size_t size)
{
	return IS_READY() ? SAMPLED(next.malloc(size), size) : allocate_early(size);
}

INTERPOSED void *calloc(size_t nmemb, size_t size)
{
	size_t total;

	if (__builtin_mul_overflow(nmemb, size, &total))
		total = SIZE_MAX;
	return IS_READY() ? SAMPLED(next.calloc(nmemb, size), total) : allocate_early(total);
}

INTERPOSED void free(void *ptr)
{
	if (unlikely(is_early(ptr)) || !IS_READY())
		return;
	sampler__release(ptr);
	next.free(ptr);
}

static void *move_early(void *memory, size_t size)
{
	void *moved = malloc(size);

	if (moved && memory)
		memcpy(moved, memory, MIN(size, (size_t)(early + EARLY_ROOM - (u8 *)memory)));
	return moved;
}

static void *call_realloc(void *memory, size_t size, int flags)
{
	return next.realloc(memory, size);
}

/* It counts as a free and a new allocation, even if the memory stays where it is. */
INTERPOSED void *realloc(void *ptr, size_t size)
{
	if (unlikely(is_early(ptr)) || !IS_READY())
		return move_early(ptr, size);
	if (unlikely(sampled__may_have((uintptr_t)ptr)) && ptr)
		return SAMPLED(sampler__move(call_realloc, ptr, size, 0), size);
	return SAMPLED(next.realloc(ptr, size), size);
}

INTERPOSED void *reallocarray(void *ptr, size_t nmemb, size_t size)
{
	size_t total;

	if (!__builtin_mul_overflow(nmemb, size, &total))
		return realloc(ptr, total);
	errno = ENOMEM;
	return NULL;
}

INTERPOSED int posix_memalign(void **memptr, size_t alignment, size_t size)
{
	int code;

	if (!IS_READY())
		return ENOMEM;
	if (likely(!sampler__is_due(size)))
		return next.posix_memalign(memptr, alignment, size);
	code = next.posix_memalign(memptr, alignment, size);
	sampler__take(code ? NULL : *memptr, size);
	return code;
}

INTERPOSED void *aligned_alloc(size_t alignment, size_t size)
{
	return IS_READY() ? SAMPLED(next.aligned_alloc(alignment, size), size) : NULL;
}

INTERPOSED void *memalign(size_t alignment, size_t size)
{
	return IS_READY() ? SAMPLED(next.memalign(alignment, size), size) : NULL;
}

INTERPOSED void *valloc(size_t size)
{
	return IS_READY() ? SAMPLED(next.valloc(size), size) : NULL;
}

INTERPOSED void *pvalloc(size_t size)
{
	return IS_READY() ? SAMPLED(next.pvalloc(size), size) : NULL;
}

static u64 distance_before_start;

/* What the helper allocates as it starts is not the program's. */
static __attribute__((constructor(HELPER_START_ORDER - 1))) void stop_sampling(void)
{
	distance_before_start = bytes_until_sample;
	bytes_until_sample = UINT64_MAX;
}

/* Is the program's malloc() this one? It is not if the program has an allocator of its own. */
static __attribute__((constructor(HELPER_START_ORDER + 1))) void check_malloc_and_go_on(void)
{
	void *(*programs)(size_t size) = dlsym(RTLD_DEFAULT, "malloc");
	void (*programs_free)(void *memory) = dlsym(RTLD_DEFAULT, "free");

	if (allocator__find() && channel__connect() && channel__is_open() && programs &&
	    programs_free) {
		bytes_until_sample = UINT64_MAX;
		programs_free(programs(1));
		channel->programs_with_own_allocator += bytes_until_sample == UINT64_MAX;
		channel->helped_programs++;
	}
	bytes_until_sample = distance_before_start;
}
