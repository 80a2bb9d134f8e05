#include "cmd/stat/mean-counts.h"

#include "cmd/stat/tool-events.h"

/* Returns the scope's index, after adding it if it is new. */
static size_t find_scope(struct mean_counts *means, const struct count_scope *scope, u32 nr_events)
{
	struct scope_counts added;
	size_t low = 0, high = means->scopes.len;

	while (low < high) {
		size_t middle = (low + high) / 2;
		u64 key = means->scopes.items[middle].scope.key;

		if (key == scope->key)
			return middle;
		if (key < scope->key)
			low = middle + 1;
		else
			high = middle;
	}
	added = (struct scope_counts){ { scope->key, xstrdup(scope->name) },
				       xcalloc(nr_events + 1, sizeof(*added.events)) };
	vec_push(&means->scopes, added);
	memmove(means->scopes.items + low + 1, means->scopes.items + low,
		(means->scopes.len - 1 - low) * sizeof(added));
	means->scopes.items[low] = added;
	return low;
}

static void add_sum(struct event_count *count, const struct timed_count_sum *sum, bool no_scale)
{
	count->latest = no_scale ? (double)sum->raw.value : timed_count_sum__estimate(sum);
	count->nr_counters = MAX(count->nr_counters, sum->nr_counters);
	running_mean__add(&count->enabled_ns, (double)sum->raw.enabled);
	running_mean__add(&count->running_ns, (double)sum->raw.running);
	/* A run in which the counter never had its turn says nothing about the count. */
	if (sum->raw.running || !sum->raw.enabled)
		running_mean__add(&count->count, count->latest);
}

static struct timed_count reading_at(const struct snapshot *before, const struct snapshot *now,
				     size_t at)
{
	return before->readings.len ?
		       timed_count__since(now->readings.items[at], before->readings.items[at]) :
		       now->readings.items[at];
}

/* A thread's counter on one kind of core is enabled on the others too, where it misses nothing. */
static u64 enabled_on_its_kind(const struct count_source *source, const struct evsel *evsel,
			       const struct snapshot *before, const struct snapshot *now,
			       size_t slot)
{
	size_t nr_slots = source->scopes->len;
	struct timed_count own = reading_at(before, now, evsel->index * nr_slots + slot);
	u64 enabled = 0, running = 0;

	evlist__for_each(kind, source->evlist) {
		struct timed_count reading = reading_at(before, now, kind->index * nr_slots + slot);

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

/* Adds an event's counters to the sums of their scopes. Returns whether it has any. */
static bool sum_counters(struct timed_count_sum *sums, struct mean_counts *means,
			 const struct count_source *source, const struct evsel *evsel,
			 const struct snapshot *before, const struct snapshot *now)
{
	bool any = false;

	for (size_t slot = 0; slot < source->scopes->len; slot++) {
		size_t at = evsel->index * source->scopes->len + slot;
		struct timed_count reading = reading_at(before, now, at);
		struct timed_count_sum *sum;

		if (!source->slots->is_open.items[at])
			continue;
		any = true;
		if (evsel->first_kind && !counter_slots__are_per_cpu(source->slots))
			reading.enabled = enabled_on_its_kind(source, evsel, before, now, slot);
		sum = &sums[find_scope(means, &source->scopes->items[slot],
				       evlist__count(source->evlist))];
		timed_count_sum__add(sum, reading);
		/* The number stands for CPUs, and a merged event adds none. */
		if (source->row_of_event[evsel->index] != evsel->index && sum->nr_counters > 1)
			sum->nr_counters--;
	}
	return any;
}

/* For each event, the next one that is shown in the same row, or NO_ID. To be freed. */
static u32 *link_parts(const struct count_source *source)
{
	u32 count = evlist__count(source->evlist);
	u32 *next = xcalloc(count + 1, sizeof(*next));

	memset(next, 0xff, count * sizeof(*next));
	for (u32 part = count; part--;) {
		u32 row = source->row_of_event[part];

		if (row == part)
			continue;
		next[part] = next[row];
		next[row] = part;
	}
	return next;
}

void mean_counts__add(struct mean_counts *means, const struct count_source *source,
		      const struct snapshot *before, const struct snapshot *now)
{
	const struct evlist *evlist = source->evlist;
	struct run_times times = run_times__since(now->times, before->times.elapsed_ns);
	autofree u32 *next_part = link_parts(source);

	vec_push(&means->runs, times);
	running_mean__add(&means->elapsed_ns, (double)times.elapsed_ns);
	vec_for_each(scope, source->scopes)
		find_scope(means, scope, evlist__count(evlist));

	evlist__for_each(evsel, evlist) {
		autofree struct timed_count_sum *sums =
			xcalloc(means->scopes.len + 1, sizeof(*sums));
		bool has_row = source->row_of_event[evsel->index] == evsel->index;
		bool supported = evsel->tool;

		if (evsel->tool)
			timed_count_sum__add(sums,
					     tool_event__read(evsel->tool, &times, source->target));
		for (u32 part = evsel->index; has_row && part != NO_ID; part = next_part[part])
			supported |= sum_counters(sums, means, source, evlist__at(evlist, part),
						  before, now);
		for (size_t i = 0; i < means->scopes.len; i++) {
			struct event_count *count = &means->scopes.items[i].events[evsel->index];

			count->supported |= supported;
			count->merged = !has_row;
			add_sum(count, &sums[i], source->no_scale);
		}
	}
}

void mean_counts__free(struct mean_counts *means)
{
	vec_for_each(counts, &means->scopes) {
		free(counts->scope.name);
		free(counts->events);
	}
	vec_free(&means->scopes);
	vec_free(&means->runs);
	*means = (struct mean_counts){ 0 };
}
