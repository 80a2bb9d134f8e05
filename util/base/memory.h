/*
 * Allocation and scope cleanup. Allocation never returns NULL: running out of memory ends the
 * process with a message. A size that comes from a file is therefore bounded before it gets here.
 */
#pragma once

#include <unistd.h>

#include "base/compiler.h"

#define HUGE_PAGE (2UL << 20)

void *xmalloc(size_t size) __attribute__((malloc, returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
void *xreallocarray(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
/* For a large table that is written all over at once: huge pages spare it most faults and TLB
 * misses. */
void *xmalloc_table(size_t size) __attribute__((malloc, returns_nonnull));
bool huge_pages_pay(void);
/* Does nothing unless they pay. */
void advise_huge_pages(char *memory, size_t size);
char *xstrdup(const char *text) __attribute__((malloc, returns_nonnull));
char *xstrndup(const char *text, size_t length) __attribute__((malloc, returns_nonnull));
char *xasprintf(const char *format, ...) __printf(1, 2) __attribute__((malloc, returns_nonnull));
/* Has @cleanup run, which must not allocate, before the process ends for lack of memory. */
void memory__before_giving_up(void (*cleanup)(void));

static inline void free_pointer(void *pointer)
{
	free(*(void **)pointer);
}

static inline void close_descriptor(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

#define autofree __cleanup(free_pointer)
#define autoclose __cleanup(close_descriptor) __attribute__((unused))

/* Takes ownership out of a variable, so that its cleanup does nothing. */
#define steal(variable)                          \
	({                                       \
		__auto_type stolen = (variable); \
		(variable) = NULL;               \
		stolen;                          \
	})

static inline int steal_fd(int *fd)
{
	int stolen = *fd;

	*fd = -1;
	return stolen;
}
