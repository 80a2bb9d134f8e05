/* What was counted beside the samples: each run's perf.out, and its wall time. */
#include <math.h>

#include "analysis/regress/folders.h"
#include "analysis/regress/runs.h"
#include "analysis/regress/saved-stat.h"
#include "base/file.h"
#include "base/text.h"
#include "format/event/kinds.h"

#define PERCENT_ROUNDING 0.05

typedef VEC(struct saved_stat) stat_list;

/* What leads the list, and what it is called there. */
static const struct {
	const char *saved, *shown;
} headline[] = { { SAVED_ELAPSED, WALL_TIME },
		 { "task-clock", CPU_TIME },
		 { PEAK_MEMORY_NAME, PEAK_MEMORY } };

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

/* Its name on every kind of core, to be freed. */
static char *shared_name(const struct saved_counter *counter)
{
	return event_name_without_kind(counter->name) ?: xstrdup(counter->name);
}

/* The rows of one event on the kinds of core, for one scope and interval. */
struct kind_rows {
	const struct saved_counter *first;
	double sum, weighted_sum, running;
	bool differ_in_running;
};

static double running_percent(const struct saved_counter *counter)
{
	return counter->running ? strtod(counter->running, NULL) : 100;
}

static void kind_rows__add(struct kind_rows *rows, const struct saved_counter *counter)
{
	double value = strtod(counter->value, NULL), running = running_percent(counter);

	rows->first = rows->first ? rows->first : counter;
	rows->differ_in_running |= fabs(running - running_percent(rows->first)) > PERCENT_ROUNDING;
	rows->sum += value;
	rows->weighted_sum += value * running;
	rows->running += running;
}

/*
 * Upstream scales each kind's count up to the whole run, as if the thread had never left that kind.
 * That is undone where the percentages differ; those of our rows are all the same.
 */
static double kind_rows__total(const struct kind_rows *rows)
{
	return rows->differ_in_running ? rows->weighted_sum / MIN(rows->running, 100) : rows->sum;
}

static bool same_or_both_absent(const char *a, const char *b)
{
	return a && b ? str_equal(a, b) : a == b;
}

/* Adds up CPUs, intervals and kinds of core. Returns false if the counter has no value. */
static bool value_of(const struct saved_stat *stat, const char *name, double *sum)
{
	struct kind_rows rows = { 0 };

	vec_for_each(counter, &stat->counters) {
		const struct saved_counter *first = rows.first;
		autofree char *shared = shared_name(counter);

		if (!counter->value || counter->report != vec_last(&stat->counters).report ||
		    !str_equal(shared, name))
			continue;
		/* The summary of -I repeats what the intervals hold. */
		if (first && first->time && !counter->time)
			continue;
		/* The event was asked for twice. */
		if (first && !counter->scope && !counter->time &&
		    str_equal(counter->name, first->name))
			break;
		if (first && !(same_or_both_absent(first->scope, counter->scope) &&
			       same_or_both_absent(first->time, counter->time))) {
			*sum += kind_rows__total(&rows);
			rows = (struct kind_rows){ 0 };
		}
		kind_rows__add(&rows, counter);
	}
	*sum += kind_rows__total(&rows);
	return rows.first;
}

static void add_counter(struct runs *runs, const stat_list *stats,
			const struct saved_counter *counter, const char *shown)
{
	autofree char *name = shared_name(counter);
	bool is_everywhere = true;
	struct counted *counted;

	if (runs__counter(runs, shown ? shown : name))
		return;
	counted = runs__add_counter(runs, shown ? shown : name, counter->unit);
	for (enum side side = OLD; side < NR_SIDES; side++) {
		for (size_t i = 0; i < stats[side].len; i++)
			is_everywhere &=
				value_of(&stats[side].items[i], name, &counted->values[side][i]);
	}
	if (!is_everywhere)
		runs->counters.len--;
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

/* Sets it for all runs or for none. */
static void add_recorded_wall_time(struct runs *runs, bool is_alone)
{
	struct counted *wall;

	for (enum side side = OLD; side < NR_SIDES; side++) {
		vec_for_each(run, &runs->sides[side]) {
			if (!(is_alone ? run->alone_ns : run->wall_ns))
				return;
		}
	}
	wall = runs__add_counter(runs, WALL_TIME, "seconds");
	for (enum side side = OLD; side < NR_SIDES; side++) {
		vec_for_each(run, &runs->sides[side])
			wall->values[side][run - runs->sides[side].items] =
				(double)(is_alone ? run->alone_ns : run->wall_ns) / NSEC_PER_SEC;
	}
}

void runs__add_counters(struct runs *runs, const str_vec *const recordings[NR_SIDES])
{
	stat_list stats[NR_SIDES] = { 0 };
	bool complete =
		read_side(recordings[OLD], &stats[OLD]) && read_side(recordings[NEW], &stats[NEW]);

	/* The clock would also count the time that each side waited for the other. */
	if (runs__ran_together(runs))
		add_recorded_wall_time(runs, true);
	for (size_t place = 0; complete && place <= ARRAY_SIZE(headline); place++) {
		vec_for_each(counter, &stats[OLD].items[0].counters) {
			if (place_of(counter) == place)
				add_counter(runs, stats, counter,
					    place < ARRAY_SIZE(headline) ? headline[place].shown :
									   NULL);
		}
	}
	if (!runs__counter(runs, WALL_TIME))
		add_recorded_wall_time(runs, false);
	for (enum side side = OLD; side < NR_SIDES; side++) {
		vec_for_each(stat, &stats[side])
			saved_stat__free(stat);
		vec_free(&stats[side]);
	}
}
