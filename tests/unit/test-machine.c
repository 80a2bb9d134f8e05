#include "model/machine/threads.h"
#include "tests/unit/unit.h"

static void space_agrees_with_an_array(void **unused)
{
	enum {
		SIZE = 64
	};
	struct address_space *space = space__new();
	const struct map *expected[SIZE] = { 0 };
	static struct dso code;
	static const struct map maps[8] = { [0 ... 7] = { .dso = &code } };
	u64 version = 0;
	unsigned int seed = 1;

	for (u32 round = 1; round < 2000; round++) {
		u64 start = (u64)rand_r(&seed) % SIZE;
		u64 end = start + (u64)rand_r(&seed) % (SIZE - start + 1);
		const struct map *map = round % 5 ? &maps[round % 8] : NULL;

		space__map(&space, start, end, map, &version);
		for (u64 address = 0; address < SIZE; address++) {
			const struct span *span = space__find(space, address);

			expected[address] =
				address >= start && address < end ? map : expected[address];
			assert_ptr_equal(span ? span->map : NULL, expected[address]);
		}
	}
	space__release(space);
}

static void fork_copies_maps_and_threads_share_them(void **unused)
{
	struct thread_table table = { 0 };
	struct thread *parent = threads__get(&table, 10, 10);
	static struct dso code;
	static const struct map before = { .dso = &code }, after = { .dso = &code };
	u64 version = 0;

	threads__rename(&table, parent, "app");
	space__map(&parent->process->space, 0, 10, &before, &version);
	threads__fork(&table, &(struct task_record){ 10, 10, 11, 10, 0 }, true);
	threads__fork(&table, &(struct task_record){ 12, 10, 12, 10, 0 }, true);
	space__map(&parent->process->space, 0, 10, &after, &version);

	assert_ptr_equal(space__find(threads__find(&table, 11)->process->space, 5)->map, &after);
	assert_ptr_equal(space__find(threads__find(&table, 12)->process->space, 5)->map, &before);
	assert_string_equal(comms__name(&table.comms, threads__find(&table, 12)->comm), "app");
	threads__free(&table);
}

static void exited_threads_linger_and_then_go(void **unused)
{
	struct thread_table table = { 0 };

	for (s32 tid = 1; tid <= 5000; tid++) {
		threads__get(&table, tid, tid);
		threads__exit(&table, tid);
		assert_non_null(threads__find(&table, tid));
	}
	assert_null(threads__find(&table, 1));
	assert_true(table.slots.len < 2000);
	threads__free(&table);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(space_agrees_with_an_array),
		cmocka_unit_test(fork_copies_maps_and_threads_share_them),
		cmocka_unit_test(exited_threads_linger_and_then_go),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
