#include "cmd/record/thinning.h"

typedef VEC(size_t) offset_list;

static void find_periods(const struct evlist *events, const struct evsel *evsel,
			 const struct strbuf *batch, size_t start, offset_list *periods)
{
	records__for_each(record, batch, start) {
		if (record->type == PERF_RECORD_SAMPLE && evlist__event_of(events, record) == evsel)
			vec_push(periods, (size_t)((const char *)record - batch->data) +
						  evsel->layout.sample.period);
	}
}

/* Only the later half carries them: the recorder had not fallen behind during the first. */
static void spread(u64 skipped, const offset_list *periods, struct strbuf *batch)
{
	size_t carriers = (periods->len + 1) / 2;

	for (size_t i = periods->len - carriers; i < periods->len; i++) {
		u64 period = load_u64(batch->data + periods->items[i]);

		period += period * skipped / carriers;
		memcpy(batch->data + periods->items[i], &period, sizeof(period));
	}
}

/* Returns how many samples of the event it has made up for. */
static u64 make_up_for(struct thinning *thinning, const struct counters *counters,
		       const struct evsel *evsel, size_t run, struct strbuf *batch, size_t start)
{
	u64 *known = &thinning->lost.items[run * evlist__count(counters->evlist) + evsel->index];
	autovec offset_list periods = { 0 };
	u64 lost, skipped;

	if (!evsel->attr.freq || !evsel->layout.sample.period)
		return 0;
	lost = counters__lost_in_run(counters, evsel, run);
	skipped = lost - MIN(lost, *known);
	*known = lost;
	if (!skipped || skipped > evsel->attr.sample_freq)
		return 0;
	find_periods(counters->evlist, evsel, batch, start, &periods);
	spread(skipped, &periods, batch);
	return periods.len ? skipped : 0;
}

/* Takes the samples that are made up for out of the kernel's records of losses. */
static void settle_announcements(u64 *unannounced, struct strbuf *batch, size_t at)
{
	const size_t count_offset = sizeof(struct record_header) + sizeof(u64);

	while (*unannounced && at < batch->len) {
		struct record_header *record = (struct record_header *)(batch->data + at);
		size_t size = record->size;

		if (record->type == PERF_RECORD_LOST) {
			u64 count = record__lost_count(record), settled = MIN(count, *unannounced);

			*unannounced -= settled;
			count -= settled;
			memcpy(batch->data + at + count_offset, &count, sizeof(count));
			if (!count) {
				memmove(record, batch->data + at + size, batch->len - at - size);
				strbuf__set_len(batch, batch->len - size);
				continue;
			}
		}
		at += size;
	}
}

void thinning__make_up(struct thinning *thinning, const struct counters *counters,
		       const struct ring *ring, bool was_full, struct losses *losses,
		       struct strbuf *batch, size_t start)
{
	u64 *unannounced;

	vec_extend_to(&thinning->lost,
		      counters__nr_runs(counters) * evlist__count(counters->evlist), 0);
	vec_extend_to(&thinning->unannounced, counters__nr_runs(counters), 0);
	unannounced = &thinning->unannounced.items[ring->run];
	evlist__for_each(evsel, counters->evlist) {
		u64 skipped =
			was_full ? make_up_for(thinning, counters, evsel, ring->run, batch, start) :
				   0;

		if (skipped)
			losses__add_made_up(losses, evsel, skipped, batch);
		thinning->skipped += skipped;
		*unannounced += skipped;
	}
	settle_announcements(unannounced, batch, start);
}

void thinning__free(struct thinning *thinning)
{
	vec_free(&thinning->lost);
	vec_free(&thinning->unannounced);
}
