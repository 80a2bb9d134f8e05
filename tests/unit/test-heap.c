#include <linux/mman.h>
#include <sys/mman.h>

#include "base/heap.h"
#include "base/memory.h"
#include "tests/unit/unit.h"

#define BLOCK (6UL << 20)
#define MOST_POLLS 30000

static char *page_of(char *address)
{
	return address - (uintptr_t)address % (size_t)getpagesize();
}

static bool becomes_resident(char *address)
{
	unsigned char resident = 0;

	for (int i = 0; i < MOST_POLLS && !(resident & 1); i++) {
		usleep(1000);
		assert_int_equal(mincore(page_of(address), 1, &resident), 0);
	}
	return resident & 1;
}

static void prefaulting_maps_untouched_pages_and_keeps_written_ones(void **unused)
{
	struct prefaulter *prefaulter = prefaulter__start();
	char *old_end = sbrk(0), *block = xmalloc(BLOCK);
	/* A sanitizer has a heap of its own, and an old kernel cannot populate. */
	bool applies = prefaulter && sbrk(0) != old_end &&
		       madvise(page_of(block), 1, MADV_POPULATE_WRITE) == 0;

	if (applies) {
		memset(block, 'x', BLOCK / 2);
		assert_true(becomes_resident(block + BLOCK * 3 / 4));
		for (size_t i = 0; i < BLOCK / 2; i++)
			assert_int_equal(block[i], 'x');
	}
	prefaulter__end(prefaulter);
	free(block);
	if (!applies)
		skip();
}

static void one_thread_in_all_means_no_prefaulter(void **unused)
{
	setenv("PERF_WORKERS", "1", 1);
	assert_null(prefaulter__start());
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(prefaulting_maps_untouched_pages_and_keeps_written_ones),
		cmocka_unit_test(one_thread_in_all_means_no_prefaulter),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
