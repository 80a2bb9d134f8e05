#include "analysis/regress/stopping.h"

#include <math.h>

#define RUNS_BEFORE_FIRST_LOOK 6
#define GROWTH 1.6

size_t runs_before_look(unsigned int look)
{
	return (size_t)lround(RUNS_BEFORE_FIRST_LOOK * pow(GROWTH, look));
}

/* No slowdown of the threshold's size can hide in the total, nor half of one in a function, nor
 * twice one in the wall time. */
static bool is_clearly_not_slower(const struct verdict *verdict)
{
	double least = verdict->criteria.threshold * verdict->total.before;

	vec_for_each(row, &verdict->functions) {
		if (row->change.finding == FINDING_UNDECIDED && row->change.high >= least / 2)
			return false;
	}
	if (verdict->wall && verdict->wall->finding == FINDING_UNDECIDED)
		return false;
	return verdict->outcome == OUTCOME_NOT_SLOWER && verdict->total.high < least;
}

/* The total shows a slowdown long before a function does, and the function is what users need. */
static bool is_blame_settled(const struct verdict *verdict)
{
	double named = 0, most_unnamed = 0, half = verdict->total.estimate / 2;

	vec_for_each(row, &verdict->functions) {
		if (row->change.finding == FINDING_SLOWER)
			named += row->change.estimate;
		else if (row->change.finding == FINDING_UNDECIDED)
			most_unnamed = MAX(most_unnamed, row->change.high);
	}
	return verdict->total.finding != FINDING_SLOWER || named >= half || most_unnamed < half;
}

/*
 * Stopping on a pass cannot add a false alarm. Stopping on a slowdown can, so each look gets a part
 * of a risk that is set aside for that: 1/2, 1/6, 1/12 and so on, which add up to one.
 */
bool verdict__is_clear(const struct verdict *verdict, unsigned int look)
{
	struct criteria criteria = verdict->criteria;
	double risk = RISK_OF_EARLY_LOOKS * criteria.total_risk / RISK_OF_TOTAL /
		      ((look + 1.0) * (look + 2.0));
	__cleanup(verdict__free) struct verdict strict = { 0 };

	if (verdict->outcome != OUTCOME_SLOWER)
		return is_clearly_not_slower(verdict);
	criteria.total_risk = criteria.functions_risk = criteria.wall_risk =
		risk / (criteria.memory_threshold ? 4 : 3);
	verdict__reach(&strict, verdict->runs, criteria);
	return strict.outcome == OUTCOME_SLOWER && is_blame_settled(verdict);
}
