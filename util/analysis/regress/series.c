#include "analysis/regress/series.h"

/* Pairing halves the degrees of freedom, which it repays only if neighbours are this alike. */
#define LEAST_CORRELATION 0.5
#define FEWEST_PAIRS 5
#define RUNS_PER_TRIMMED 10

struct design design_of_runs(const struct runs *runs)
{
	struct design design = { .knows_variance = runs->heap_event };

	for (enum side side = OLD; side < NR_SIDES; side++) {
		design.in_blocks[side] = runs->sides[side].len == 1;
		design.count[side] = design.in_blocks[side] ? TIME_BLOCKS : runs->sides[side].len;
	}
	return design;
}

void design__consider_pairs(struct design *design, const struct runs *runs,
			    const struct series *total)
{
	size_t count = runs->sides[OLD].len;

	design->together = runs__ran_together(runs);
	design->paired =
		design->together ||
		(count >= FEWEST_PAIRS && runs__are_interleaved(runs) &&
		 correlation(total->values[OLD], total->values[NEW], count) >= LEAST_CORRELATION);
}

/* How many of the lowest and of the highest replicates are set aside. */
static size_t design__trimmed(const struct design *design, enum side side)
{
	/* Trimming moves the mean of skewed noise, so it is done to both sides or to neither. */
	if (design->in_blocks[OLD] || design->in_blocks[NEW] ||
	    design->count[!side] < RUNS_PER_TRIMMED)
		return 0;
	return design->count[side] / RUNS_PER_TRIMMED;
}

struct series series__new(const struct design *design, struct arena *storage)
{
	struct series series = { 0 };

	for (enum side side = OLD; side < NR_SIDES; side++)
		series.values[side] = arena__zalloc(storage, design->count[side] * sizeof(double));
	return series;
}

void series__add_cost(struct series *series, const struct design *design, enum side side,
		      size_t replicate, const struct path_cost *cost)
{
	series->squares[side] += cost->squares;
	/* Allocations come in bursts, which are no noise. */
	if (design->knows_variance && design->in_blocks[side]) {
		for (size_t block = 0; block < TIME_BLOCKS; block++)
			series->values[side][block] += (double)cost->period;
		return;
	}
	series->values[side][replicate] +=
		(double)cost->period * (design->in_blocks[side] ? TIME_BLOCKS : 1);
}

/* Where periods differ the long ones make the noise, so their mean is weighted by period. */
void series__find_resolution(struct series *series, const struct design *design, enum side side,
			     double least)
{
	double period = 0;

	for (size_t i = 0; i < design->count[side]; i++)
		period += series->values[side][i] / (design->in_blocks[side] ? TIME_BLOCKS : 1);
	series->resolution[side] = MAX(least, period > 0 ? series->squares[side] / period : 0);
}

void series__add(struct series *series, const struct design *design, const struct series *addition)
{
	for (enum side side = OLD; side < NR_SIDES; side++) {
		for (size_t i = 0; i < design->count[side]; i++)
			series->values[side][i] += addition->values[side][i];
		series->squares[side] += addition->squares[side];
		series->resolution[side] =
			MAX(series->resolution[side], addition->resolution[side]);
	}
}

/* Replicates that happen to agree do not make a few samples exact. */
static double least_variance(const struct series *series, const struct design *design,
			     enum side side)
{
	double sample = series->resolution[side], sum = 0;

	if (design->knows_variance)
		return design->in_blocks[side] ?
			       series->squares[side] * TIME_BLOCKS :
			       series->squares[side] / (double)design->count[side];
	/* A run's cost is cut to whole samples at its start and at its end. */
	if (!design->in_blocks[side])
		return sample * sample / 6;
	/* Equal stretches of a busy program hold equal time, so counting noise is assumed. */
	for (size_t i = 0; i < design->count[side]; i++)
		sum += series->values[side][i];
	return sample * sum;
}

struct difference series__difference(const struct series *series, const struct design *design)
{
	struct measurements sets[NR_SIDES];

	for (enum side side = OLD; side < NR_SIDES; side++)
		sets[side] = (struct measurements){ series->values[side], design->count[side],
						    design__trimmed(design, side),
						    least_variance(series, design, side) };
	return (design->paired ? difference_of_pairs : difference_of_groups)(&sets[OLD],
									     &sets[NEW]);
}
