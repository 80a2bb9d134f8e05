/*
 * Costs laid out as replicates, from which their noise is estimated. A side's replicates are its
 * runs. If it has only one, they are its time blocks, each scaled up to the whole run: their
 * variance then gives what resampling the blocks without end would give.
 */
#pragma once

#include "analysis/regress/runs.h"
#include "base/statistics/difference.h"

/* How the replicates came about. */
struct design {
	size_t count[NR_SIDES];
	bool in_blocks[NR_SIDES];
	bool paired;
	bool together;	     /* each pair at the same time */
	bool knows_variance; /* the costs' squares are their sampling variance, as of the heap */
};

struct series {
	double *values[NR_SIDES];
	double squares[NR_SIDES];    /* the sum of the squares of all the samples' periods */
	double resolution[NR_SIDES]; /* the cost of one sample; 0 for what was counted exactly */
};

/* Not paired. */
struct design design_of_runs(const struct runs *runs);
/* Pairs runs that were together, and interleaved ones if the machine's speed drifted enough for
 * that to help. */
void design__consider_pairs(struct design *design, const struct runs *runs,
			    const struct series *total);

struct series series__new(const struct design *design, struct arena *storage);
void series__add_cost(struct series *series, const struct design *design, enum side side,
		      size_t replicate, const struct path_cost *cost);
/* After the last cost of the side. The resolution is at least @least. */
void series__find_resolution(struct series *series, const struct design *design, enum side side,
			     double least);
void series__add(struct series *series, const struct design *design, const struct series *addition);
struct difference series__difference(const struct series *series, const struct design *design);
