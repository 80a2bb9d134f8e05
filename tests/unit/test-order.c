#include "format/data/order.h"
#include "tests/unit/seeded.h"
#include "tests/unit/unit.h"

struct numbered_record {
	struct record_header header;
	u64 number;
};

struct delivery {
	struct order_queue queue;
	u64 added, count, last_time, last_number;
};

/* Every record is transient and is overwritten at once, so the queue must hold a copy. */
static void add(struct delivery *delivery, u64 time)
{
	static struct numbered_record scratch = { .header.size = sizeof(scratch) };

	scratch.number = ++delivery->added;
	order__add(&delivery->queue, &(struct record){ &scratch.header, scratch.number, true },
		   time);
}

static size_t check_released(struct delivery *delivery, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct queued_record *queued = &delivery->queue.records.items[i];
		u64 number = load_u64(queued->header + 1);

		assert_int_equal(number, queued->offset);
		assert_true(
			queued->time > delivery->last_time ||
			(queued->time == delivery->last_time && number > delivery->last_number));
		delivery->last_time = queued->time;
		delivery->last_number = number;
	}
	delivery->count += count;
	return count;
}

static void a_round_releases_only_up_to_the_round_before(void **state)
{
	struct delivery delivery = { 0 };

	add(&delivery, 10);
	add(&delivery, 30);
	assert_int_equal(check_released(&delivery, order__end_round(&delivery.queue)), 0);
	add(&delivery, 50);
	add(&delivery, 20);
	add(&delivery, 31);
	assert_int_equal(check_released(&delivery, order__end_round(&delivery.queue)), 3);
	assert_int_equal(check_released(&delivery, order__end_round(&delivery.queue)), 2);
	assert_int_equal(order__drain(&delivery.queue), 0);
	order__free(&delivery.queue);
}

/* A recorder drains its rings one after another while they go on filling. */
static void record_rounds(struct delivery *delivery, u64 *seed)
{
	u64 drained_until[8] = { 0 };
	u64 nr_rings = 1 + random_below(seed, ARRAY_SIZE(drained_until));
	u64 now = 1;

	for (u64 rounds = random_below(seed, 12); rounds; rounds--) {
		for (u64 ring = 0; ring < nr_rings; ring++) {
			now += random_below(seed, 20);
			for (u64 time = drained_until[ring] + 1 + random_below(seed, 30);
			     time <= now; time += random_below(seed, 5))
				add(delivery, time);
			drained_until[ring] = now;
		}
		check_released(delivery, order__end_round(&delivery->queue));
	}
}

static void rings_merge_stably_by_time(void **state)
{
	u64 total = 0;

	for (u64 run = 0; run < 500; run++) {
		struct delivery delivery = { 0 };
		u64 seed = run;

		record_rounds(&delivery, &seed);
		check_released(&delivery, order__drain(&delivery.queue));
		assert_int_equal(delivery.count, delivery.added);
		total += delivery.count;
		order__free(&delivery.queue);
	}
	assert_true(total > 10000);
}

static void records_without_rounds_are_sorted(void **state)
{
	struct delivery delivery = { 0 };
	u64 seed = 1;

	for (int i = 0; i < 5000; i++)
		add(&delivery, 1 + random_below(&seed, 700));
	assert_int_equal(check_released(&delivery, order__drain(&delivery.queue)), 5000);
	order__free(&delivery.queue);
}

static void records_that_come_too_late_are_counted(void **state)
{
	struct delivery delivery = { 0 };

	add(&delivery, 30);
	order__end_round(&delivery.queue);
	assert_int_equal(order__end_round(&delivery.queue), 1);
	add(&delivery, 40);
	add(&delivery, 29);
	add(&delivery, 30);
	assert_int_equal(order__end_round(&delivery.queue), 2);
	assert_int_equal(order__drain(&delivery.queue), 1);
	assert_int_equal(delivery.queue.late_records, 1);
	order__free(&delivery.queue);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_round_releases_only_up_to_the_round_before),
		cmocka_unit_test(rings_merge_stably_by_time),
		cmocka_unit_test(records_without_rounds_are_sorted),
		cmocka_unit_test(records_that_come_too_late_are_counted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
