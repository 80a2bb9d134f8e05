/* Allocates known amounts in functions of known names, and never touches the memory. */
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SITE __attribute__((noipa))
#define BLOCK 100000
#define MIB (1 << 20)

static void *volatile kept;

static SITE void churn(long times, size_t size)
{
	for (long i = 0; i < times; i++) {
		kept = malloc(size);
		free(kept);
	}
}

static SITE void fill(void)
{
	static void *blocks[4000];

	for (int i = 0; i < 4000; i++)
		blocks[i] = kept = malloc(BLOCK);
	for (int i = 0; i < 4000; i++)
		free(blocks[i]);
}

static SITE void leak(int blocks)
{
	for (int i = 0; i < blocks; i++)
		kept = malloc(BLOCK); /* the leaking line */
}

#define CALLS(name, call)                \
	static SITE void by_##name(void) \
	{                                \
		kept = call;             \
		kept = NULL;             \
	}

static void *aligned;

CALLS(calloc, calloc(10, 101))
CALLS(realloc, realloc(kept = malloc(7), 1020))
CALLS(reallocarray, reallocarray(NULL, 10, 103))
CALLS(posix_memalign, posix_memalign(&aligned, 64, 1040) ? NULL : aligned)
CALLS(aligned_alloc, aligned_alloc(16, 1056))
CALLS(memalign, memalign(64, 1060))
CALLS(valloc, valloc(1070))
CALLS(strdup, strdup("eleven long"))
CALLS(failure, malloc((size_t)kept + (1UL << 60)))

static SITE char *map(size_t size, int protection)
{
	return kept = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static SITE void grow_mapping(void *mapping)
{
	kept = mremap(mapping, MIB, 3 * MIB, MREMAP_MAYMOVE);
}

/* Lets the test know the time on the recording's clock, or wait for a step. */
static void tell(void)
{
	struct timespec now;
	char line[64];

	clock_gettime(CLOCK_MONOTONIC, &now);
	write(1, line, sprintf(line, "%ld.%09ld\n", now.tv_sec, now.tv_nsec));
}

static SITE void hold(void)
{
	void *held = kept = malloc(5 * MIB);

	tell();
	free(held);
}

static SITE void serve(void)
{
	static void *cache;

	cache = kept = cache ?: malloc(20 * MIB);
	churn(100, 5000);
}

int main(int argc, char **argv)
{
	const char *part = argv[1];

	if (!strcmp(part, "known")) {
		churn(atol(argv[2]), 500);
		fill();
		leak(2000);
	} else if (!strcmp(part, "family")) {
		by_calloc(), by_realloc(), by_reallocarray(), by_posix_memalign();
		by_aligned_alloc(), by_memalign(), by_valloc(), by_strdup(), by_failure();
	} else if (!strcmp(part, "mappings")) {
		munmap(map(8 * MIB, PROT_READ) + MIB, 2 * MIB);
		munmap(map(16 * MIB, PROT_READ), 16 * MIB);
		grow_mapping(map(MIB, PROT_READ));
		map(64 * MIB, PROT_NONE);
		leak(1);
		kept = malloc(64 * MIB);
	} else if (!strcmp(part, "held")) {
		hold();
		leak(10);
	} else if (!strcmp(part, "growth")) {
		for (int i = 0; i < 400; i++) {
			serve();
			leak(5);
			usleep(8000);
		}
	} else if (!strcmp(part, "family-tree")) {
		void *inherited = kept = malloc(MIB);

		if (!fork()) {
			free(inherited);
			leak(3);
			return 0;
		}
		wait(NULL);
		if (!fork())
			execl(argv[0], argv[0], "held", NULL);
		wait(NULL);
	} else if (!strcmp(part, "killed")) {
		leak(2000);
		raise(SIGKILL);
	} else if (!strcmp(part, "outlive")) {
		leak(2000);
		tell();
		read(0, &(char){ 0 }, 1);
		churn(100000, 500);
		/* The recorder is told of each, and cannot be if it has stopped. */
		for (char *page = map(1, PROT_READ), *end = page + 600000; end > page; end--)
			munmap(page, 1);
		tell();
	}
	return 0;
}
