#include "analysis/regress/verdict.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"

struct error *option_threshold(void *threshold, const char *argument)
{
	double percent;

	if (!parse_percent(argument, &percent) || !(percent > 0 && percent <= 1000))
		return error__new(
			"'%s' is not a percentage above 0 and up to 1000, such as 5 or 2.5%%",
			argument);
	*(double *)threshold = percent / 100;
	return NULL;
}

enum finding change__finding(const struct change *change, double threshold)
{
	/* A change of exactly the threshold reaches it, however the product was rounded. */
	double least = threshold * change->before * (1 - 1e-12);

	if (change->low > 0 && change->estimate >= least)
		return FINDING_SLOWER;
	/* In a suite only the lower margin is wide enough to keep chance findings rare. */
	if (fmax(change->high, 2 * change->estimate - change->low) < 0 &&
	    -change->estimate >= least)
		return FINDING_FASTER;
	return change->high > 0 && change->high >= 2 * least ? FINDING_UNDECIDED : FINDING_SAME;
}

struct change verdict__judge(const struct verdict *verdict, const struct series *series,
			     double risk)
{
	struct difference difference = series__difference(series, &verdict->design);
	double margin = difference__margin(&difference, risk);
	/* No cost falls below nothing. Negating a zero would print as -0. */
	struct change change = { .unit = verdict->runs->costs_are_nanoseconds ? "ns" :
					 verdict->runs->costs_are_bytes	      ? "bytes" :
										"",
				 .before = difference.before,
				 .after = difference.after,
				 .estimate = difference.change,
				 .low = fmax(difference.change - margin, 0 - difference.before),
				 .high = difference.change +
					 difference__margin(&difference,
							    risk * verdict->criteria.among),
				 .untrimmed = difference.untrimmed,
				 .is_large_enough = true };

	change.finding = change__finding(&change, verdict->criteria.threshold);
	return change;
}

void verdict__free(struct verdict *verdict)
{
	arena__free(&verdict->storage);
	vec_free(&verdict->functions);
	vec_free(&verdict->counters);
}
