#include "stat/snapshot.h"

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
			(struct reading){ *member_words, words[1], words[2] };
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
				(struct reading){ words[0], words[1], words[2] };
	}
	return NULL;
}

struct error *snapshot__read(struct snapshot *snapshot, const struct counters *counters)
{
	vec_extend_to(&snapshot->readings, counters->fds.len, 0);
	evlist__for_each(evsel, counters->evlist) {
		if (evsel__is_leader(evsel))
			TRY(read_leader(snapshot, counters, evsel));
	}
	return NULL;
}
