/* The sums of short waits, against the waits that they stand for. */
#include "unit.h"

#include "cmd/record/wait-writer.h"
#include "format/abi/wait-cause.h"
#include "seeded.h"

#define NR_WAITS 400
/* Twice the most slack: an even share can be that much too low, and then loses it again. */
#define MOST_LOST_AT_AN_END (200 * NSEC_PER_MSEC)

struct stretch {
	u64 start, end;
};

static u64 overlap(struct stretch a, struct stretch b)
{
	u64 start = MAX(a.start, b.start), end = MIN(a.end, b.end);

	return end - MIN(start, end);
}

/* By the rule in Documentation/file-format.md. */
static u64 counted_in(const struct wait_writer *writer, struct stretch range)
{
	u64 total = 0;

	records__for_each(record, writer->out, 0) {
		struct sample_details details;
		struct wait_window window;
		struct sample sample;
		u64 end, covered;

		assert_true(sample__decode(writer->layout, record, &sample, &details));
		window = wait_cause__decode(&sample).window;
		end = sample.time - window.ago;
		covered = overlap(range, (struct stretch){ end - window.length, end });
		if (covered == window.length)
			total += sample.period;
		else if (covered > window.slack)
			total += sample.period * (covered - window.slack) / window.length;
	}
	return total;
}

/* The pace changes now and then. Returns the end of the last. */
static u64 add_waits(struct wait_writer *writer, struct stretch *waits, u64 *seed)
{
	u64 now = NSEC_PER_SEC, longest_wait = NSEC_PER_MSEC, longest_run = NSEC_PER_MSEC;

	for (struct stretch *wait = waits; wait < waits + NR_WAITS; wait++) {
		if (!random_below(seed, 50)) {
			longest_wait = 1000ULL << random_below(seed, 17);
			longest_run = 1000ULL << random_below(seed, 17);
		}
		wait->start = now + random_below(seed, longest_run);
		wait->end = now = wait->start + 1 + random_below(seed, longest_wait);
		wait_writer__add(writer, &(struct wait){ .tid = 1,
							 .cpu = (s32)random_below(seed, 3),
							 .start = wait->start,
							 .asleep_until = now,
							 .runnable_from = now,
							 .end = now,
							 .counts = true });
	}
	return now;
}

static void check_random_waits(u64 seed)
{
	u64 id = 0, now;
	struct evsel switches = { .attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
						      PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |
						      PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW,
				  .ids.items = &id };
	STRBUF(out);
	struct wait_writer writer = { &switches, &switches.layout, &out,
				      .threshold_ns = NSEC_PER_SEC };
	struct stretch waits[NR_WAITS];

	sample_layout__init(&switches.layout, &switches.attr);
	now = add_waits(&writer, waits, &seed);
	wait_writer__flush(&writer, now + 7);
	assert_int_equal(counted_in(&writer, (struct stretch){ 0, now }), writer.totals.waited_ns);
	for (int i = 0; i < 50; i++) {
		struct stretch range = { .start = NSEC_PER_SEC +
						  random_below(&seed, now - NSEC_PER_SEC) };
		u64 waited = 0;

		range.end = range.start + random_below(&seed, now - range.start);
		for (size_t wait = 0; wait < NR_WAITS; wait++)
			waited += overlap(range, waits[wait]);
		assert_in_range(counted_in(&writer, range),
				waited - MIN(waited, 2 * MOST_LOST_AT_AN_END), waited);
	}
	wait_writer__free(&writer);
}

static void test_a_range_never_counts_more_than_was_waited_in_it(void **state)
{
	for (u64 seed = 0; seed < 200; seed++)
		check_random_waits(seed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_range_never_counts_more_than_was_waited_in_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
