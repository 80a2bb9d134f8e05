/* How a duet shares out CPUs, on machines of any size. */
#include "cmd/compare/duet.h"
#include "tests/unit/unit.h"

static void seats_follow_the_machine_and_the_warm_up(void **state)
{
	static const struct {
		size_t nr_cpus;
		struct seating given;
		double busy_cpus;
		bool may_repeat;
		struct seating expected;
	} cases[] = {
		{ 1, { 0, 0 }, 3.0, true, { 1, 1 } },	 { 2, { 0, 0 }, 1.1, true, { 1, 1 } },
		{ 2, { 0, 0 }, 1.7, true, { 2, 1 } },	 { 4, { 0, 0 }, 0.0, true, { 1, 2 } },
		{ 4, { 0, 0 }, 1.0, false, { 1, 1 } },	 { 64, { 0, 0 }, 1.0, true, { 1, 4 } },
		{ 64, { 0, 0 }, 15.9, true, { 16, 2 } }, { 8, { 1, 0 }, 8.0, true, { 1, 4 } },
		{ 8, { 0, 4 }, 8.0, false, { 2, 4 } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct duet duet = { .cpus.len = cases[i].nr_cpus, .given = cases[i].given };
		struct seating seating = duet__seat(&duet, cases[i].busy_cpus, cases[i].may_repeat);

		assert_memory_equal(&seating, &cases[i].expected, sizeof(seating));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		seats_follow_the_machine_and_the_warm_up) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
