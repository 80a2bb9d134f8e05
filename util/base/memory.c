#include "base/memory.h"

#include <pthread.h>
#include <stdarg.h>
#include <sys/mman.h>

/* The kernel's largest free blocks have 2 to this power of pages. */
#define LARGEST_PAGE_ORDER 10

static void (*last_cleanup)(void);
static bool host_takes_free_blocks;

void memory__before_giving_up(void (*cleanup)(void))
{
	last_cleanup = cleanup;
}

static void *checked(void *memory)
{
	if (unlikely(!memory)) {
		if (last_cleanup)
			last_cleanup();
		fputs("perf: out of memory\n", stderr);
		_exit(255);
	}
	return memory;
}

void *xmalloc(size_t size)
{
	return checked(malloc(size ? size : 1));
}

static void look_for_page_reporting(void)
{
	FILE *file = fopen("/sys/module/page_reporting/parameters/page_reporting_order", "re");
	char order[16];

	if (!file)
		return;
	/* Without a device that takes reports, the order is -1. */
	host_takes_free_blocks =
		fgets(order, sizeof(order), file) && strtoul(order, NULL, 10) <= LARGEST_PAGE_ORDER;
	fclose(file);
}

/*
 * A virtual machine with free page reporting gives its large free blocks back to the host. Getting
 * one again costs more than a huge page saves, while small pages come from scraps that it kept.
 */
bool huge_pages_pay(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, look_for_page_reporting);
	return !host_takes_free_blocks;
}

void advise_huge_pages(char *memory, size_t size)
{
	size_t before = (uintptr_t)memory % (size_t)getpagesize();

	if (huge_pages_pay())
		madvise(memory - before, before + size, MADV_HUGEPAGE);
}

void *xmalloc_table(size_t size)
{
	void *memory;

	if (size < HUGE_PAGE || !huge_pages_pay())
		return xmalloc(size);
	size = ALIGN_UP(size, HUGE_PAGE);
	memory = checked(aligned_alloc(HUGE_PAGE, size));
	madvise(memory, size, MADV_HUGEPAGE);
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	char *memory = checked(reallocarray(old, count ? count : 1, size ? size : 1));

	/* So large a block is a mapping of its own. Advising all of it keeps it one, which can grow
	 * in place. */
	if (count * size >= 2 * HUGE_PAGE)
		advise_huge_pages(memory, count * size);
	return memory;
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return checked(strndup(text, length));
}

char *xasprintf(const char *format, ...)
{
	va_list arguments;
	char *text;
	int length;

	va_start(arguments, format);
	length = vasprintf(&text, format, arguments);
	va_end(arguments);
	return checked(length < 0 ? NULL : text);
}
