/* Page faults make good samples to test with: we choose when they come and what they say. */
#include "base/clock.h"
#include "base/thread.h"
#include "cmd/selftest/self-watch.h"
#include "cmd/selftest/selftest.h"
#include "format/event/parse.h"

#define RING_LAPS 20
#define FAULT_CODE_SIZE 512

static struct error *watch_faults(struct self_watch *watch, u64 sample_type)
{
	struct perf_event_attr *attr;

	TRY(evlist__parse(&watch->evlist, "page-faults:u"));
	attr = &evlist__at(&watch->evlist, 0)->attr;
	attr->sample_period = 1;
	attr->sample_type = sample_type | PERF_SAMPLE_ADDR;
	attr->read_format = PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	TRY(self_watch__map_pages(watch, 16));
	self_watch__fault(watch, 0);
	return self_watch__open(watch, COUNTERS_SAMPLE);
}

/* Causes a fault and finds its one sample. Our own code and data may fault too, elsewhere. */
static struct error *sample_fault(struct self_watch *watch, size_t page, struct sample *wanted,
				  struct sample_details *wanted_details)
{
	const struct sample_layout *layout = &evlist__at(&watch->evlist, 0)->layout;
	const struct record_header *record;
	size_t found = 0;
	u64 address;

	TRY(counters__enable(&watch->counters, true));
	address = self_watch__fault(watch, page);
	TRY(counters__enable(&watch->counters, false));
	self_watch__drain(watch);
	while ((record = record__next(&watch->next, watch->end))) {
		struct sample_details details;
		struct sample sample;

		EXPECT(record->type == PERF_RECORD_SAMPLE, "got a record of type %u", record->type);
		EXPECT(sample__decode(layout, record, &sample, &details), "a sample is cut short");
		if (sample.addr == address && !found++)
			sample__decode(layout, record, wanted, wanted_details);
	}
	EXPECT(found == 1, "one page fault gave %zu samples", found);
	return NULL;
}

struct error *selftest_ring_wraps(struct test_context *context)
{
	/* No page size is a multiple of this, so samples come to lie across a ring's end. */
	const size_t sample_size = sizeof(struct record_header) + 4 * sizeof(u64);
	u64 written = 0, last_time = 0;
	SELF_WATCH(watch);

	TRY(watch_faults(&watch, PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD));
	for (size_t i = 0; i <= RING_LAPS * (size_t)getpagesize() / sample_size; i++) {
		struct sample_details details;
		struct sample sample = { 0 };

		TRY(sample_fault(&watch, i % watch.nr_pages, &sample, &details));
		EXPECT(sample.tid == thread_own_tid() && sample.period == 1 &&
			       sample.time >= last_time,
		       "sample %zu is damaged", i);
		last_time = sample.time;
	}
	vec_for_each(ring, &watch.rings)
		written += ring->control->data_head;
	EXPECT(written >= RING_LAPS * (u64)getpagesize(), "the rings took only %llu bytes",
	       written);
	return NULL;
}

static struct error *check_variable_fields(const struct evsel *evsel, const struct sample *sample)
{
	struct counter_reading count;

	EXPECT(sample->details->nr_counts == 1, "it holds %llu counts", sample->details->nr_counts);
	count = sample__count(&evsel->layout, sample, 0);
	EXPECT(count.id == sample->id && count.value >= 1, "its count is %llu, for the id %llu",
	       count.value, count.id);
	EXPECT(sample->callchain_length >= 2 && sample->callchain[0] == (u64)PERF_CONTEXT_USER &&
		       sample->callchain[1] == sample->ip,
	       "its call chain does not start at its address");
	return NULL;
}

struct error *selftest_sample_fields(struct test_context *context)
{
	struct sample_details details;
	struct sample sample = { 0 };
	u64 start = monotonic_ns();
	SELF_WATCH(watch);

	TRY(watch_faults(&watch, PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
					 PERF_SAMPLE_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |
					 PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN));
	TRY(sample_fault(&watch, 1, &sample, &details));
	EXPECT(sample.ip - (uintptr_t)self_watch__fault < FAULT_CODE_SIZE,
	       "the address %#llx is not that of the code that faulted", sample.ip);
	EXPECT(sample.cpumode == PERF_RECORD_MISC_USER, "its mode is %u", sample.cpumode);
	EXPECT(sample.pid == getpid() && sample.tid == thread_own_tid(), "its thread is %d/%d",
	       sample.pid, sample.tid);
	EXPECT(sample.time >= start && sample.time <= monotonic_ns(),
	       "its time, %llu, lies outside the test", sample.time);
	EXPECT(int_vec__contains(&watch.target.cpus, sample.cpu), "its CPU is %d", sample.cpu);
	EXPECT(sample.period == 1, "its period is %llu", sample.period);
	EXPECT(evlist__find_id(&watch.evlist, sample.id), "no event has its id, %llu", sample.id);
	return check_variable_fields(evlist__at(&watch.evlist, 0), &sample);
}
