#include "capture/losses.h"

/* A count is its value, id and losses. The times, and a group's size, come first. */
#define WORDS_IN_A_COUNT 3
#define MOST_LEADING_WORDS 3

static u64 read_lost(const struct evsel *evsel, int fd)
{
	size_t nr_counts =
		evsel->attr.read_format & PERF_FORMAT_GROUP ? evsel->leader->nr_members : 1;
	size_t later_counts =
		nr_counts > 1 ? evsel->leader->index + nr_counts - 1 - evsel->index : 0;
	size_t capacity = MOST_LEADING_WORDS + nr_counts * WORDS_IN_A_COUNT;
	autofree u64 *words = xcalloc(capacity, sizeof(u64));
	ssize_t size = read(fd, words, capacity * sizeof(u64));

	if (size < (ssize_t)(nr_counts * WORDS_IN_A_COUNT * sizeof(u64)))
		return 0;
	return words[(size_t)size / sizeof(u64) - 1 - later_counts * WORDS_IN_A_COUNT];
}

static u64 lost_by(const struct counters *counters, const struct evsel *evsel)
{
	const int *fds = counters__of(counters, evsel);
	u64 lost = 0;

	for (size_t slot = 0; slot < counters__per_event(counters); slot++) {
		if (fds[slot] >= 0 && evsel->attr.read_format & FORMAT_LOST)
			lost += read_lost(evsel, fds[slot]);
	}
	return lost;
}

void losses__add_records(struct losses *losses, const struct counters *counters, u64 fewest,
			 struct strbuf *out)
{
	vec_extend_to(&losses->by_event, evlist__count(counters->evlist), 0);
	evlist__for_each(evsel, counters->evlist) {
		u64 *known = &losses->by_event.items[evsel->index];
		u64 lost = lost_by(counters, evsel);
		size_t start;

		if (lost < *known + fewest)
			continue;
		start = record__begin(out, PERF_RECORD_LOST_SAMPLES, 0);
		strbuf__add_u64(out, lost - *known);
		sample_layout__add_trailer(&evsel->layout,
					   &(struct sample){ .id = evsel->ids.items[0] }, out);
		record__end(out, start);
		losses->total += lost - *known;
		*known = lost;
	}
}

void losses__free(struct losses *losses)
{
	vec_free(&losses->by_event);
}
