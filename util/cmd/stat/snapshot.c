#include "cmd/stat/snapshot.h"

#include <errno.h>

/* A group reads as its size and its two times, then a value and an id for each member. */
enum {
	GROUP_HEADER_WORDS = 3,
	MEMBER_WORDS = 2
};

static void spread_group(struct snapshot *snapshot, const struct counters *counters,
			 const struct evsel *leader, size_t slot, const u64 *words)
{
	const u64 *member_words = words + GROUP_HEADER_WORDS;

	for (u32 i = 0; i < leader->nr_members; i++) {
		size_t at = (leader->index + i) * counters__per_event(counters) + slot;

		if (counters->fds.items[at] < 0)
			continue;
		snapshot->readings.items[at] =
			(struct timed_count){ *member_words, words[1], words[2] };
		member_words += MEMBER_WORDS;
	}
}

static struct error *read_leader(struct snapshot *snapshot, const struct counters *counters,
				 struct evsel *leader)
{
	size_t nr_words = GROUP_HEADER_WORDS + MEMBER_WORDS * leader->nr_members;
	autofree u64 *words = xcalloc(nr_words, sizeof(u64));

	for (size_t slot = 0; slot < counters__per_event(counters); slot++) {
		size_t at = leader->index * counters__per_event(counters) + slot;
		int fd = counters->fds.items[at], tries = 1000;
		ssize_t size = 0;

		/* ECHILD passes: a child that is exiting has part of its group for a moment. */
		while (fd >= 0 && (size = read(fd, words, nr_words * sizeof(u64))) < 0 &&
		       (errno == ECHILD || errno == EINTR) && --tries)
			usleep(100);
		if (size < 0)
			return error__system(errno, "cannot read the count of '%s'",
					     evsel__name(leader));
		/* A pinned event that lost its counter reads as empty. */
		if (size == 0)
			continue;
		if (leader->attr.read_format & PERF_FORMAT_GROUP)
			spread_group(snapshot, counters, leader, slot, words);
		else
			snapshot->readings.items[at] =
				(struct timed_count){ words[0], words[1], words[2] };
	}
	return NULL;
}

/* Whether the event happens in the kernel, which was left out only because we may not see it. */
static bool is_out_of_sight(const struct evsel *evsel)
{
	return evsel->attr.exclude_kernel && !evsel->privilege_given &&
	       (evsel->attr.type == PERF_TYPE_TRACEPOINT ||
		evsel__is(evsel, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
		evsel__is(evsel, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS) ||
		evsel__is(evsel, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CGROUP_SWITCHES));
}

static struct timed_count *readings_of(struct snapshot *snapshot, const struct counters *counters,
				       const struct evsel *evsel)
{
	return snapshot->readings.items + evsel->index * counters__per_event(counters);
}

/* Such a zero is no measurement. A tracepoint that fires with user registers does count. */
static void drop_blind_zeroes(struct snapshot *snapshot, const struct counters *counters,
			      const struct evsel *evsel)
{
	struct timed_count *readings = readings_of(snapshot, counters, evsel);

	for (size_t slot = 0; slot < counters__per_event(counters); slot++) {
		if (!readings[slot].value)
			readings[slot] = (struct timed_count){ 0 };
	}
}

void snapshot__supply_switches(struct snapshot *snapshot, const struct counters *counters,
			       const struct rusage *usage)
{
	u64 switches = (u64)usage->ru_nvcsw + (u64)usage->ru_nivcsw;
	u64 time = MAX(snapshot->times.user_ns + snapshot->times.system_ns, 1);

	evlist__for_each(evsel, counters->evlist) {
		if (is_out_of_sight(evsel) && evsel->attr.inherit &&
		    evsel__is(evsel, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES))
			*readings_of(snapshot, counters, evsel) =
				(struct timed_count){ switches, time, time };
	}
}

struct error *snapshot__read(struct snapshot *snapshot, const struct counters *counters)
{
	vec_extend_to(&snapshot->readings, counters->fds.len, 0);
	evlist__for_each(evsel, counters->evlist) {
		if (evsel__is_leader(evsel))
			TRY(read_leader(snapshot, counters, evsel));
		if (is_out_of_sight(evsel))
			drop_blind_zeroes(snapshot, counters, evsel);
	}
	return NULL;
}
