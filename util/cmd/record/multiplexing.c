/*
 * A thread's event is open once for each CPU, and each copy runs only while the thread is on that
 * CPU and the copy has a counter. Its time enabled is no yardstick: that includes other CPUs, and
 * Linux may leave out the last stretch before the thread exits. A dummy on the same CPUs never
 * waits for a counter, so its running time is what the event's should have been.
 */
#include "cmd/record/multiplexing.h"

#include "base/log.h"
#include "format/data/event-features.h"
#include "format/event/kinds.h"

/* Events are switched on one by one, so their times differ a little. */
#define LEAST_MISSED_NS (2.0 * NSEC_PER_MSEC)
#define TIMES_AND_COUNTS_WORDS 3

static bool takes_counter(const struct evsel *evsel)
{
	u32 type = evsel->attr.type;

	return type != PERF_TYPE_SOFTWARE && type != PERF_TYPE_TRACEPOINT &&
	       type != PERF_TYPE_BREAKPOINT;
}

static bool has_times(const struct evsel *evsel)
{
	return (evsel->attr.read_format & BOTH_TIMES) == BOTH_TIMES;
}

bool multiplexing__is_watched(struct record_options *options)
{
	const struct perf_event_attr cycles = { .exclude_kernel = 1,
						.exclude_hv = 1,
						.exclude_guest = 1 };
	const struct evsel *first_group = NULL;
	bool compete = false;

	evlist__link_kinds(&options->evlist, NULL);
	evlist__for_each(evsel, &options->evlist) {
		if (!takes_counter(evsel) || (evsel->first_kind && evsel->first_kind != evsel))
			continue;
		compete |= first_group && first_group != evsel->leader;
		first_group = evsel->leader;
	}
	/* Without counters the default event becomes a clock. */
	return compete || (first_group && options->running_time && probe_event(&cycles) == 0);
}

struct turn_times {
	const struct counters *counters;
	turn_readings readings;
	bool *was_evicted; /* by event */
};

/* The times are the second and third words, for a group as for one event. */
static struct timed_count read_times(struct turn_times *times, const struct evsel *evsel, int fd)
{
	size_t size = sizeof(u64) * TIMES_AND_COUNTS_WORDS * (1 + evsel->leader->nr_members);
	autofree u64 *words = xcalloc(1, size);

	/* A pinned event that found no counter has stopped for good, and reads as empty. */
	if (fd >= 0 && (has_times(evsel) || evsel->attr.pinned) && read(fd, words, size) == 0)
		times->was_evicted[evsel->index] = true;
	if (!has_times(evsel))
		return (struct timed_count){ 0 };
	return (struct timed_count){ .enabled = words[1], .running = words[2] };
}

/* Over the descriptors of @evsel that are where @scope is open. */
static struct timed_count sum_times(const struct turn_times *times, const struct evsel *evsel,
				    const struct evsel *scope)
{
	size_t nr_slots = counters__per_event(times->counters);
	const struct timed_count *readings = times->readings.items + evsel->index * nr_slots;
	struct timed_count sum = { 0 };

	for (size_t slot = 0; slot < nr_slots; slot++) {
		if (counters__of(times->counters, scope)[slot] < 0)
			continue;
		sum.enabled += readings[slot].enabled;
		sum.running += readings[slot].running;
	}
	return sum;
}

/* Returns 1 where it cannot be known. */
static double share_of(const struct turn_times *times, const struct record_options *options,
		       const struct evsel *evsel)
{
	struct timed_count own = sum_times(times, evsel, evsel), kept;
	double due = (double)own.enabled;

	if (times->was_evicted[evsel->leader->index])
		return 0;
	if (!target__is_cpu_wide(&options->target)) {
		if (!options->timekeeper ||
		    evsel->attr.inherit != options->timekeeper->attr.inherit)
			return 1;
		kept = sum_times(times, options->timekeeper, evsel);
		due = (double)kept.running;
		/* One event can be paused by name. */
		if (options->control && own.enabled < kept.enabled)
			due *= (double)own.enabled / (double)kept.enabled;
	}
	return due - (double)own.running < LEAST_MISSED_NS ? 1 : (double)own.running / due;
}

static void read_all(turn_readings *previous, struct turn_times *times)
{
	const struct counters *counters = times->counters;

	vec_extend_to(previous, counters->fds.len, 0);
	for (size_t i = 0; i < counters->fds.len; i++) {
		struct timed_count now = read_times(
			times, evlist__at(counters->evlist, i / counters__per_event(counters)),
			counters->fds.items[i]);
		struct timed_count *earlier = &previous->items[i];

		if (now.enabled < earlier->enabled)
			now = *earlier;
		vec_push(&times->readings, timed_count__since(now, *earlier));
		*earlier = now;
	}
}

static void store(const struct strbuf *payload, struct sink *sink, struct strbuf *records)
{
	if (sink->writer.file.is_pipe) {
		size_t start = record__begin(records, RECORD_FEATURE, 0);

		strbuf__add_u64(records, FEATURE_PMU_CAPS);
		strbuf__add(records, payload->data, payload->len);
		strbuf__fill(records, '\0', -payload->len % sizeof(u64));
		record__end(records, start);
		return;
	}
	LOCKED(&sink->lock);
	strbuf__add(features__begin(&sink->features, FEATURE_PMU_CAPS), payload->data,
		    payload->len);
}

void multiplexing__store(turn_readings *previous, const struct counters *counters,
			 struct sink *sink, struct strbuf *records)
{
	const struct evlist *evlist = counters->evlist;
	autofree double *shares = xcalloc(evlist__count(evlist), sizeof(double));
	autofree bool *was_evicted = xcalloc(evlist__count(evlist), sizeof(bool));
	struct turn_times times = { .counters = counters, .was_evicted = was_evicted };
	STRBUF(payload);

	read_all(previous, &times);
	evlist__for_each(evsel, evlist) {
		double share = takes_counter(evsel->leader) || takes_counter(evsel) ?
				       share_of(&times, sink->options, evsel) :
				       1;

		shares[evsel->index] = share < LEAST_WHOLE_SHARE ? share : 1;
		if (share < LEAST_WHOLE_SHARE)
			log_warning("'%s' had a counter for only %.1f%% of the time; record fewer "
				    "events at once",
				    evsel__name(evsel), 100 * share);
	}
	vec_free(&times.readings);
	multiplexing__format(shares, evlist__count(evlist), &payload);
	if (payload.len)
		store(&payload, sink, records);
}
