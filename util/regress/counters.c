#include "regress/counters.h"

#include "base/file.h"
#include "base/text.h"
#include "regress/folders.h"
#include "regress/saved-stat.h"

typedef VEC(struct saved_stat) stat_list;

/* What leads the list, and what it is called there. */
static const struct {
	const char *saved, *shown;
} headline[] = { { SAVED_ELAPSED, "wall time" },
		 { "task-clock", "CPU time" },
		 { PEAK_MEMORY_NAME, "peak memory" } };

static bool read_side(const str_vec *recordings, stat_list *stats)
{
	vec_for_each(recording, recordings) {
		autofree char *folder = path_dirname(*recording);
		autofree char *path = xasprintf("%s/" COUNTERS_NAME, folder);
		struct error *error;

		if (!str_equal(path_basename(*recording), RECORDING_NAME) || access(path, F_OK))
			return false;
		vec_extend_to(stats, stats->len + 1, 0);
		error = saved_stat__read(&vec_last(stats), path, MARKS_BOTH);
		if (error) {
			error__warn(error__context(error, "the counters are left out"));
			return false;
		}
	}
	return true;
}

/* Adds up CPUs and intervals. Returns false if the counter has no value. */
static bool value_of(const struct saved_stat *stat, const char *name, double *sum)
{
	bool found = false, timed = false;

	vec_for_each(counter, &stat->counters) {
		if (!counter->value || counter->report != vec_last(&stat->counters).report ||
		    !str_equal(counter->name, name) || (found && !counter->scope && !counter->time))
			continue;
		/* The summary of -I repeats what the intervals hold. */
		if (timed && !counter->time)
			continue;
		timed = counter->time != NULL;
		*sum += strtod(counter->value, NULL);
		found = true;
	}
	return found;
}

static void add_counter(struct verdict *verdict, const stat_list *stats,
			const struct saved_counter *counter, const char *shown)
{
	struct series series;
	bool is_everywhere = true;

	vec_for_each(known, &verdict->counters) {
		if (str_equal(known->name, shown))
			return;
	}
	series__init(&series, &verdict->design);
	for (enum side side = OLD; side < NR_SIDES; side++) {
		for (size_t i = 0; i < stats[side].len; i++)
			is_everywhere &= value_of(&stats[side].items[i], counter->name,
						  &series.values[side][i]);
	}
	if (is_everywhere)
		vec_push(&verdict->counters,
			 { xstrdup(shown), xstrdup(counter->unit),
			   verdict__judge(verdict, &series, verdict->criteria.total_risk) });
	series__free(&series);
}

/* The counter's place in the headline, or the place after it. */
static size_t place_of(const struct saved_counter *counter)
{
	for (size_t i = 0; i < ARRAY_SIZE(headline); i++) {
		const char *modifiers = str_after(counter->name, headline[i].saved);

		if (modifiers && (!*modifiers || *modifiers == ':'))
			return i;
	}
	return ARRAY_SIZE(headline);
}

/* Waiting uses no processor, so no profile of it shows that. */
static void warn_of_waiting(const struct verdict *verdict, str_vec *warnings)
{
	const struct counter_change *wall = verdict->counters.items;

	if (wall && str_equal(wall->name, headline[0].shown) &&
	    wall->change.finding == FINDING_SLOWER && verdict->outcome != OUTCOME_SLOWER)
		vec_push(warnings, xasprintf("wall time grew by %.1f%%, which the profile does not "
					     "explain: the new code may wait more",
					     100 * wall->change.estimate / wall->change.before));
}

void verdict__add_counters(struct verdict *verdict, const str_vec *const recordings[NR_SIDES],
			   str_vec *warnings)
{
	stat_list stats[NR_SIDES] = { 0 };
	bool complete = !verdict__is_from_single_run(verdict) &&
			read_side(recordings[OLD], &stats[OLD]) &&
			read_side(recordings[NEW], &stats[NEW]);

	for (size_t place = 0; complete && place <= ARRAY_SIZE(headline); place++) {
		vec_for_each(counter, &stats[OLD].items[0].counters) {
			if (place_of(counter) == place)
				add_counter(verdict, stats, counter,
					    place < ARRAY_SIZE(headline) ? headline[place].shown :
									   counter->name);
		}
	}
	warn_of_waiting(verdict, warnings);
	for (enum side side = OLD; side < NR_SIDES; side++) {
		vec_for_each(stat, &stats[side])
			saved_stat__free(stat);
		vec_free(&stats[side]);
	}
}
