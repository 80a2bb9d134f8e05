/* What the spread of the runs does not show: missing samples, and a machine that drifts. */
#include <math.h>

#include "analysis/regress/steps.h"

/* Taking a sample costs the program at most about this much, and so does copying its stack. */
#define SECONDS_FOR_A_SAMPLE 5e-6
/* The rest of a program shows the machine's speed only if there is this much of it. */
#define LEAST_GAUGE_SHARE 0.1
/* One function may feel a busy neighbour this many times as much as the rest do. */
#define MOST_SENSITIVITY 2

/* Says why a slowdown may be none. The first reason stays. */
static void obscure(struct change *change, const char *reason)
{
	if (change->finding != FINDING_SLOWER)
		return;
	change->finding = FINDING_UNDECIDED;
	change->obscured_by = reason;
}

static void widen(const struct verdict *verdict, struct change *change, double amount,
		  const char *reason)
{
	enum finding finding;

	if (amount <= 0)
		return;
	change->low = fmax(change->low - amount, 0 - change->before);
	change->high += amount;
	finding = change__finding(change, verdict->criteria.threshold);
	if (finding != FINDING_SLOWER)
		obscure(change, reason);
	if (change->finding != FINDING_MOVED && !change->obscured_by && change->is_large_enough)
		change->finding = finding;
}

/* @drift is the factor by which the machine's speed may have changed. */
static void allow_for_drift(struct change *change, double drift)
{
	if (change->low <= change->before * (drift - 1))
		obscure(change, "the sides did not take turns, and a machine's speed drifts by as "
				"much as they differ");
	if (change->finding == FINDING_FASTER && change->high >= change->before * (1 / drift - 1))
		change->finding = FINDING_SAME;
}

/* A machine that has slowed down slows the other functions too. */
static double drift_of_function(const struct change *function, const struct change *total)
{
	double before = total->before - function->before, after = total->after - function->after;
	double ratio;

	if (before < LEAST_GAUGE_SHARE * total->before || after <= 0)
		return MOST_DRIFT;
	ratio = function->estimate > 0 ? after / before : before / after;
	return fmin(MOST_DRIFT, 1 + MOST_SENSITIVITY * fmax(ratio - 1, 0));
}

static void allow_for_doubts(const struct runs *runs, struct change *change)
{
	if (runs->doubts[OLD])
		obscure(change, runs->doubts[OLD]);
	if (runs->doubts[NEW] && change->finding == FINDING_FASTER)
		change->finding = FINDING_UNDECIDED;
}

/* For one run of each side. */
static double missing_cost(const struct runs *runs, bool with_borrowed)
{
	double missing = 0;

	for (enum side side = OLD; side < NR_SIDES; side++) {
		vec_for_each(run, &runs->sides[side])
			missing += (run->missing + (with_borrowed ? run->borrowed : 0)) /
				   (double)runs->sides[side].len;
	}
	return missing;
}

/* As a share of the time: how much more one side may have paid for being sampled. */
static double unequal_overhead(const struct runs *runs)
{
	double rates[NR_SIDES] = { 0 };

	for (enum side side = OLD; side < NR_SIDES; side++) {
		vec_for_each(run, &runs->sides[side])
			rates[side] += run->rate * (1 + run->copies_stacks);
		rates[side] /= (double)runs->sides[side].len;
	}
	return fabs(rates[NEW] - rates[OLD]) * SECONDS_FOR_A_SAMPLE;
}

/* The missing samples may all have been in any one function, or may have cost nothing. */
static void allow_for_sampling(const struct verdict *verdict, struct change *change, double missing,
			       double overhead)
{
	widen(verdict, change, missing, MISSING_SAMPLES);
	widen(verdict, change, overhead * change->before,
	      "the sides were sampled differently, which has a cost of its own");
	allow_for_doubts(verdict->runs, change);
}

void verdict__make_allowances(struct verdict *verdict)
{
	const struct runs *runs = verdict->runs;
	double missing = missing_cost(runs, true);
	/* A clock's periods are all alike, so skipped samples leave its sum over everything true.
	 */
	bool is_total_whole = runs->costs_are_nanoseconds && !runs->is_filtered;
	double overhead = runs->depends_on_speed ? unequal_overhead(runs) : 0;
	bool drifts = runs->depends_on_speed && !verdict->took_turns;

	allow_for_sampling(verdict, &verdict->total, missing_cost(runs, !is_total_whole), overhead);
	if (drifts)
		allow_for_drift(&verdict->total, MOST_DRIFT);
	vec_for_each(row, &verdict->functions) {
		allow_for_sampling(verdict, &row->change, missing, overhead);
		if (drifts)
			allow_for_drift(&row->change,
					drift_of_function(&row->change, &verdict->total));
	}
	if (!verdict->wall)
		return;
	allow_for_sampling(verdict, verdict->wall, 0, unequal_overhead(runs));
	if (!verdict->took_turns)
		allow_for_drift(verdict->wall, MOST_DRIFT);
}
