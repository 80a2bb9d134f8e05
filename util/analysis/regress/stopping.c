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

/*
 * Stopping on a pass cannot add a false alarm. Stopping on a slowdown can, so each look gets a part
 * of a risk that is set aside for that: 1/2, 1/6, 1/12 and so on, which add up to one.
 */
bool is_clear_at_look(const struct runs *runs, double threshold, unsigned int look)
{
	double risk = RISK_OF_EARLY_LOOKS / ((look + 1.0) * (look + 2.0));
	__cleanup(verdict__free) struct verdict usual = { 0 }, strict = { 0 };

	verdict__reach(&usual, runs, criteria_for(threshold));
	verdict__reach(&strict, runs, (struct criteria){ threshold, risk / 3, risk / 3, risk / 3 });
	return is_clearly_not_slower(&usual) ||
	       (usual.outcome == OUTCOME_SLOWER && strict.outcome == OUTCOME_SLOWER);
}
