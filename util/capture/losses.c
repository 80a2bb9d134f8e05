#include "capture/losses.h"

/* A count is its value, id and losses. The times, and a group's size, come first. */
#define WORDS_IN_A_COUNT 3
#define MOST_LEADING_WORDS 3

/* In a LOST record: the count is followed by a span. */
#define MISC_LOSS_HAS_SPAN (1 << 12)
#define MISC_LOSS_IS_OURS (1 << 13)

void loss__add_record(const struct loss *loss, const struct evsel *evsel, struct strbuf *out)
{
	struct sample at = { .time = loss->since, .id = evsel->ids.len ? evsel->ids.items[0] : 0 };
	const u64 body[] = { at.id, loss->count, loss->since, loss->until };
	size_t start = record__begin(out, PERF_RECORD_LOST,
				     MISC_LOSS_HAS_SPAN | (loss->is_ours ? MISC_LOSS_IS_OURS : 0));

	strbuf__add(out, body, sizeof(body));
	sample_layout__add_trailer(&evsel->layout, &at, out);
	record__end(out, start);
}

bool loss__decode(const struct record_header *record, struct loss *loss)
{
	const unaligned_u64 *body = (const void *)(record + 1);
	bool has_span = record->misc & MISC_LOSS_HAS_SPAN;

	if (record->type != PERF_RECORD_LOST)
		return false;
	*loss = (struct loss){ body[1], has_span ? body[2] : 0, has_span ? body[3] : 0,
			       record->misc & MISC_LOSS_IS_OURS };
	return true;
}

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

u64 counters__lost_in_run(const struct counters *counters, const struct evsel *evsel, size_t run)
{
	size_t nr_threads = counters__slots_per_ring(counters);
	const int *fds = counters__of(counters, evsel) + run * nr_threads;
	u64 lost = 0;

	for (size_t thread = 0; thread < nr_threads; thread++) {
		if (fds[thread] >= 0 && evsel->attr.read_format & PERF_FORMAT_LOST)
			lost += read_lost(evsel, fds[thread]);
	}
	return lost;
}

static u64 *written_of(struct losses *losses, const struct evsel *evsel)
{
	vec_extend_to(&losses->by_event, evsel->index + 1, 0);
	return &losses->by_event.items[evsel->index];
}

static void add_record(const struct evsel *evsel, u16 misc, u64 count, struct strbuf *out)
{
	size_t start = record__begin(out, PERF_RECORD_LOST_SAMPLES, misc);

	strbuf__add_u64(out, count);
	sample_layout__add_trailer(&evsel->layout, &(struct sample){ .id = evsel->ids.items[0] },
				   out);
	record__end(out, start);
}

void losses__add_records(struct losses *losses, const struct counters *counters, u64 fewest,
			 struct strbuf *out)
{
	evlist__for_each(evsel, counters->evlist) {
		u64 lost = 0, known = *written_of(losses, evsel);

		for (size_t run = 0; run < counters__nr_runs(counters); run++)
			lost += counters__lost_in_run(counters, evsel, run);
		if (lost < known + fewest)
			continue;
		add_record(evsel, 0, lost - known, out);
		*written_of(losses, evsel) = lost;
		losses->total += lost - known;
	}
}

void losses__add_made_up(struct losses *losses, const struct evsel *evsel, u64 count,
			 struct strbuf *out)
{
	add_record(evsel, MISC_LOSS_MADE_UP, count, out);
	*written_of(losses, evsel) += count;
}

void losses__add_foreign(const struct evsel *evsel, u64 count, struct strbuf *out)
{
	add_record(evsel, 0, count, out);
}

void losses__free(struct losses *losses)
{
	vec_free(&losses->by_event);
}
