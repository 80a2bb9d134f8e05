/* The live stream, on this thread's own page faults, so that every sample is known. */
#include <sys/mman.h>

#include "base/thread.h"
#include "capture/live-stream.h"
#include "tests/unit/unit.h"

#define FAULTS 1000
#define SAMPLE_SIZE (sizeof(struct record_header) + 2 * sizeof(u64))

struct watch {
	struct evlist events;
	struct target target;
	struct live_stream stream;
	char *page;
	u64 samples, last_time;
	struct loss gap;
};

static void open_watch(struct watch *watch, size_t ring_size)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = ATTR_SIZE,
					.config = PERF_COUNT_SW_PAGE_FAULTS,
					.sample_period = 1,
					.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
					.sample_id_all = 1,
					.exclude_kernel = 1 };

	watch->page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	evlist__add(&watch->events, &attr, "page-faults");
	vec_push(&watch->target.tids, thread_own_tid());
	assert_null(target__resolve(&watch->target, 0));
	assert_null(counters__open(&watch->stream.counters, &watch->events, &watch->target,
				   COUNTERS_SAMPLE));
	assert_null(rings__map(&watch->stream.rings, &watch->stream.counters, ring_size, false));
}

static void start(struct watch *watch, size_t most_waiting_bytes)
{
	assert_null(live_stream__start(&watch->stream,
				       (struct live_stream_setup){ evlist__at(&watch->events, 0), 1,
								   most_waiting_bytes, 0 }));
}

static void fault(struct watch *watch, size_t count)
{
	while (count--) {
		*(volatile char *)watch->page = 1;
		madvise(watch->page, 1, MADV_DONTNEED);
	}
}

/* The first rounds that it hears of may have begun before the call. */
static void await_drain(struct watch *watch)
{
	u64 rounds;

	for (int i = 0; i < 3; i++) {
		poll(&(struct pollfd){ watch->stream.ready_fd, POLLIN, 0 }, 1, -1);
		assert_int_equal(read(watch->stream.ready_fd, &rounds, sizeof(rounds)),
				 sizeof(rounds));
	}
}

static void read_all(struct watch *watch)
{
	struct record_source *source = &watch->stream.source;
	struct record record;
	struct loss loss;
	u32 last_type = 0;

	live_stream__stop(&watch->stream);
	while (source->next(source, &record)) {
		const unaligned_u64 *body = (const void *)(record.header + 1);

		last_type = record.header->type;
		if (last_type == PERF_RECORD_SAMPLE && body[1] == (uintptr_t)watch->page) {
			watch->samples++;
			watch->last_time = MAX(watch->last_time, body[0]);
		} else if (loss__decode(record.header, &loss) && loss.until) {
			assert_int_equal(evlist__time_of(&watch->events, record.header),
					 loss.since);
			watch->gap = loss;
		}
	}
	assert_int_equal(last_type, RECORD_FINISHED_ROUND);
	assert_true(watch->stream.has_ended);
	live_stream__close(&watch->stream);
	target__free(&watch->target);
	evlist__free(&watch->events);
}

static void what_finds_no_room_is_one_loss_with_a_count_and_a_span(void **state)
{
	struct watch watch = { 0 };

	open_watch(&watch, 256 << 10);
	/* The first round then has all of these, and fills the stream. */
	fault(&watch, FAULTS);
	start(&watch, FAULTS * SAMPLE_SIZE);
	for (int i = 0; i < 2; i++) {
		await_drain(&watch);
		fault(&watch, FAULTS);
	}
	await_drain(&watch);
	read_all(&watch);
	assert_int_equal(watch.samples, FAULTS);
	assert_true(watch.gap.is_ours);
	/* The test's own code may fault too. */
	assert_in_range(watch.gap.count, 2 * FAULTS, 2 * FAULTS + 99);
	assert_in_range(watch.gap.since, watch.last_time + 1, watch.gap.until - 1);
}

static void a_full_ring_is_a_loss_before_the_kernel_says_so(void **state)
{
	struct watch watch = { 0 };
	size_t ring_size = (size_t)getpagesize();
	size_t faults;

	open_watch(&watch, ring_size);
	faults = 2 * watch.stream.rings.len * ring_size / SAMPLE_SIZE;
	fault(&watch, faults);
	start(&watch, 1 << 20);
	read_all(&watch);
	assert_in_range(watch.samples, 1, faults / 2);
	assert_false(watch.gap.is_ours);
	assert_in_range(watch.gap.since, 1, watch.gap.until - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_finds_no_room_is_one_loss_with_a_count_and_a_span),
		cmocka_unit_test(a_full_ring_is_a_loss_before_the_kernel_says_so),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
