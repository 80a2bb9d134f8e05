/* From the findings to the exit status. */
#include <math.h>

#include "analysis/regress/steps.h"
#include "base/text.h"

/* Runs that were set aside may add this many thresholds to the mean before they block a pass. */
#define MOST_SET_ASIDE 4

static bool is_slower(const struct verdict *verdict)
{
	vec_for_each(row, &verdict->functions) {
		if (row->change.finding == FINDING_SLOWER)
			return true;
	}
	return verdict->total.finding == FINDING_SLOWER ||
	       (verdict->wall && verdict->wall->finding == FINDING_SLOWER) ||
	       (verdict->memory && verdict->memory->finding == FINDING_SLOWER);
}

static const char *find_obscured(const struct verdict *verdict)
{
	if (verdict->total.obscured_by)
		return verdict->total.obscured_by;
	vec_for_each(row, &verdict->functions) {
		if (row->change.obscured_by)
			return row->change.obscured_by;
	}
	return verdict->wall ? verdict->wall->obscured_by : NULL;
}

/* Whether the missing samples alone are enough to hide a slowdown. */
static bool misses_too_much(const struct verdict *verdict)
{
	const struct runs *runs = verdict->runs;

	for (enum side side = OLD; side < NR_SIDES; side++) {
		double missing = 0;

		vec_for_each(run, &runs->sides[side])
			missing += run->missing / (double)runs->sides[side].len;
		if (missing >= verdict->criteria.threshold * verdict->total.before && missing > 0)
			return true;
	}
	return false;
}

static bool has_slow_runs_set_aside(const struct verdict *verdict, const struct change *change)
{
	return change && change->untrimmed > change->estimate &&
	       change->untrimmed - fmax(change->estimate, 0) >=
		       MOST_SET_ASIDE * verdict->criteria.threshold * change->before;
}

/* The kernel's part is not sampled without privileges, but it is counted. */
static bool has_unsampled_growth(const struct verdict *verdict)
{
	const struct change *total = &verdict->total;

	vec_for_each(counter, &verdict->counters) {
		const struct change *cpu = &counter->change;

		if (str_equal(counter->name, CPU_TIME) && cpu->finding == FINDING_SLOWER &&
		    verdict->runs->misses_kernel && verdict->wall && verdict->took_turns)
			return cpu->estimate * total->before - total->estimate * cpu->before >=
			       verdict->criteria.threshold * cpu->before * total->before;
	}
	return false;
}

/* With one run there is no spread to judge the wall time by. */
static bool has_much_longer_single_run(const struct verdict *verdict)
{
	const struct runs *runs = verdict->runs;
	const struct counted *wall = runs__deciding_wall_time(runs);
	double means[NR_SIDES] = { 0 };

	if (!wall || !verdict__is_from_single_run(verdict))
		return false;
	for (enum side side = OLD; side < NR_SIDES; side++) {
		for (size_t i = 0; i < runs->sides[side].len; i++)
			means[side] += wall->values[side][i] / (double)runs->sides[side].len;
	}
	return means[NEW] > means[OLD] * MAX(MOST_DRIFT, 1 + verdict->criteria.threshold);
}

static const char *find_doubt(const struct verdict *verdict)
{
	const char *obscured = find_obscured(verdict);

	if (verdict->runs->doubts[NEW])
		return verdict->runs->doubts[NEW];
	if (obscured)
		return obscured;
	if (has_much_longer_single_run(verdict))
		return "the new side took much longer by the clock, but one run is too few to "
		       "judge";
	if (verdict->total.finding == FINDING_UNDECIDED)
		return misses_too_much(verdict) ? MISSING_SAMPLES : NULL;
	if (verdict->memory && verdict->memory->finding == FINDING_UNDECIDED)
		return "peak memory varies too much to judge";
	if (has_unsampled_growth(verdict))
		return "CPU time grew in the kernel, which was not sampled";
	if (has_slow_runs_set_aside(verdict, &verdict->total) ||
	    has_slow_runs_set_aside(verdict, verdict->wall))
		return "a few of the new side's runs were far slower than the rest";
	return NULL;
}

void verdict__decide(struct verdict *verdict)
{
	const struct change *wall = verdict->wall;

	if (is_slower(verdict)) {
		verdict->outcome = OUTCOME_SLOWER;
		return;
	}
	verdict->doubt = find_doubt(verdict);
	/* Wall time is the noisier, so its noise alone does not block a pass. */
	verdict->outcome =
		verdict->doubt || verdict->total.finding == FINDING_UNDECIDED ||
				(wall && wall->finding == FINDING_UNDECIDED &&
				 wall->estimate >= verdict->criteria.threshold * wall->before) ?
			OUTCOME_CANNOT_TELL :
			OUTCOME_NOT_SLOWER;
}
