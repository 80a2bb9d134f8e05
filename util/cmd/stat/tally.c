#include "cmd/stat/tally.h"

/* Returns the place's index, after adding it if it is new. */
static size_t find_place(struct tally *tally, const struct place *place, u32 nr_events)
{
	struct place_counts added;
	size_t low = 0, high = tally->places.len;

	while (low < high) {
		size_t middle = (low + high) / 2;
		u64 key = tally->places.items[middle].place.key;

		if (key == place->key)
			return middle;
		if (key < place->key)
			low = middle + 1;
		else
			high = middle;
	}
	added = (struct place_counts){ { place->key, xstrdup(place->name) },
				       xcalloc(nr_events + 1, sizeof(*added.events)) };
	vec_push(&tally->places, added);
	memmove(tally->places.items + low + 1, tally->places.items + low,
		(tally->places.len - 1 - low) * sizeof(added));
	tally->places.items[low] = added;
	return low;
}

static struct reading tool_reading(enum tool_event tool, const struct run_times *times)
{
	u64 value = tool == TOOL_DURATION_TIME ? times->elapsed_ns :
		    tool == TOOL_USER_TIME     ? times->user_ns :
						 times->system_ns;

	if (tool != TOOL_DURATION_TIME && !times->has_usage)
		return (struct reading){ 0 };
	/* A time of zero is still a measurement. */
	return (struct reading){ value, MAX(value, 1), MAX(value, 1) };
}

static void add_sum(struct event_count *count, const struct reading_sum *sum, bool no_scale)
{
	count->latest = no_scale ? (double)sum->raw.value : reading_sum__estimate(sum);
	count->nr_counters = MAX(count->nr_counters, sum->nr_counters);
	running_mean__add(&count->enabled_ns, (double)sum->raw.enabled);
	running_mean__add(&count->running_ns, (double)sum->raw.running);
	/* A run in which the counter never had its turn says nothing about the count. */
	if (sum->raw.running || !sum->raw.enabled)
		running_mean__add(&count->count, count->latest);
}

static struct reading reading_at(const struct snapshot *before, const struct snapshot *now,
				 size_t at)
{
	return before->readings.len ?
		       reading__since(now->readings.items[at], before->readings.items[at]) :
		       now->readings.items[at];
}

/* A thread's counter on one kind of core is enabled on the others too, where it misses nothing. */
static u64 enabled_on_its_kind(const struct tally_source *source, const struct evsel *evsel,
			       const struct snapshot *before, const struct snapshot *now,
			       size_t slot)
{
	size_t nr_slots = source->places->len;
	struct reading own = reading_at(before, now, evsel->index * nr_slots + slot);
	u64 enabled = 0, running = 0;

	evlist__for_each(kind, source->counters->evlist) {
		struct reading reading = reading_at(before, now, kind->index * nr_slots + slot);

		if (kind->first_kind != evsel->first_kind)
			continue;
		/* Linux may leave out the last stretch of a thread that exits on another kind. */
		enabled = MAX(enabled, reading.enabled);
		running += reading.running;
	}
	if (!running)
		return own.enabled;
	/* The counters are not switched at the same instant, so their times differ a little. */
	if ((double)running >= LEAST_WHOLE_SHARE * (double)enabled)
		return own.running;
	return (u64)((double)enabled * (double)own.running / (double)running);
}

/* Adds an event's counters to the sums of their places. */
static void sum_counters(struct reading_sum *sums, struct tally *tally,
			 const struct tally_source *source, const struct evsel *evsel,
			 const struct snapshot *before, const struct snapshot *now)
{
	const struct counters *counters = source->counters;

	for (size_t slot = 0; slot < source->places->len; slot++) {
		size_t at = evsel->index * source->places->len + slot;
		struct reading reading = reading_at(before, now, at);
		struct reading_sum *sum;

		if (counters->fds.items[at] < 0)
			continue;
		if (evsel->first_kind && !counters->per_cpu)
			reading.enabled = enabled_on_its_kind(source, evsel, before, now, slot);
		sum = &sums[find_place(tally, &source->places->items[slot],
				       evlist__count(counters->evlist))];
		reading_sum__add(sum, reading);
		/* The number stands for CPUs, and a merged event adds none. */
		if (source->row_of_event[evsel->index] != evsel->index && sum->nr_counters > 1)
			sum->nr_counters--;
	}
}

void tally__add(struct tally *tally, const struct tally_source *source,
		const struct snapshot *before, const struct snapshot *now)
{
	const struct evlist *evlist = source->counters->evlist;
	struct run_times times = now->times;

	times.elapsed_ns -= before->times.elapsed_ns;
	/* The usage is that of the whole run, so it does not belong to its last interval. */
	times.has_usage &= !before->times.elapsed_ns;
	vec_push(&tally->runs, times);
	running_mean__add(&tally->elapsed_ns, (double)times.elapsed_ns);
	vec_for_each(place, source->places)
		find_place(tally, place, evlist__count(evlist));

	evlist__for_each(evsel, evlist) {
		autofree struct reading_sum *sums = xcalloc(tally->places.len + 1, sizeof(*sums));
		bool supported = evsel->tool;

		if (evsel->tool)
			reading_sum__add(sums, tool_reading(evsel->tool, &times));
		evlist__for_each(part, evlist) {
			if (source->row_of_event[part->index] != evsel->index)
				continue;
			sum_counters(sums, tally, source, part, before, now);
			supported |= counters__is_open(source->counters, part);
		}
		for (size_t i = 0; i < tally->places.len; i++) {
			struct event_count *count = &tally->places.items[i].events[evsel->index];

			count->supported |= supported;
			count->merged = source->row_of_event[evsel->index] != evsel->index;
			add_sum(count, &sums[i], source->no_scale);
		}
	}
}

void tally__free(struct tally *tally)
{
	vec_for_each(counts, &tally->places) {
		free(counts->place.name);
		free(counts->events);
	}
	vec_free(&tally->places);
	vec_free(&tally->runs);
	*tally = (struct tally){ 0 };
}
