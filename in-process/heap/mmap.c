/* Anonymous mappings. Every one is taken, since each costs a system call anyway. */
#include <dlfcn.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "in-process/heap/allocator.h"
#include "in-process/heap/sampler.h"

static struct {
	__typeof__(mmap) *mmap;
	__typeof__(munmap) *munmap;
	__typeof__(mremap) *mremap;
} next;

/* An allocator maps memory under its own lock, where a search by dlsym() could deadlock. */
static __attribute__((constructor)) void find_next(void)
{
	next.mmap = dlsym(RTLD_NEXT, "mmap");
	next.munmap = dlsym(RTLD_NEXT, "munmap");
	next.mremap = dlsym(RTLD_NEXT, "mremap");
}

static void *as_pointer(long result)
{
	return (void *)result; // NOLINT(performance-no-int-to-ptr): what a system call returns
}

/* What the allocator maps is counted as it is handed out. */
static bool is_programs(const void *caller)
{
	return next.mremap && !allocator__has(caller);
}

/* It is told before the call, so a range that the kernel will refuse is left out here. */
static bool release(void *start, size_t size)
{
	return size && (uintptr_t)start % (uintptr_t)getpagesize() == 0 &&
	       sampler__release_mapping(start, size);
}

INTERPOSED void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
	bool counts = is_programs(__builtin_return_address(0));
	void *memory;

	if (counts && flags & MAP_FIXED)
		release(addr, len);
	memory = next.mmap ? next.mmap(addr, len, prot, flags, fd, offset) :
			     as_pointer(syscall(SYS_mmap, addr, len, (long)prot, (long)flags,
						(long)fd, offset));
	/* Addresses that are only reserved are no memory. */
	if (!counts || memory == MAP_FAILED || !(flags & MAP_ANONYMOUS) || prot == PROT_NONE)
		return memory;
	return sampler__take_mapping(memory, len);
}

INTERPOSED __typeof__(mmap64) mmap64 __attribute__((alias("mmap"), nothrow, leaf));

INTERPOSED int munmap(void *addr, size_t len)
{
	if (is_programs(__builtin_return_address(0)))
		release(addr, len);
	return next.munmap ? next.munmap(addr, len) : (int)syscall(SYS_munmap, addr, len);
}

INTERPOSED void *mremap(void *addr, size_t old_len, size_t new_len, int flags, ...)
{
	bool was_taken = is_programs(__builtin_return_address(0)) && release(addr, old_len);
	void *wanted, *memory;
	va_list rest;

	va_start(rest, flags);
	wanted = flags & MREMAP_FIXED ? va_arg(rest, void *) : NULL;
	va_end(rest);
	memory = next.mremap ? next.mremap(addr, old_len, new_len, flags, wanted) :
			       as_pointer(syscall(SYS_mremap, addr, old_len, new_len, (long)flags,
						  wanted));
	if (was_taken)
		sampler__take_mapping(memory == MAP_FAILED ? addr : memory,
				      memory == MAP_FAILED ? old_len : new_len);
	return memory;
}
