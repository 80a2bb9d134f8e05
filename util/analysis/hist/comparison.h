/* The rows of one event in several profiles, paired by what they show rather than by address. */
#pragma once

#include "analysis/hist/hists.h"

/* A profile's part in a comparison. The first is the baseline. */
struct compared_side {
	const struct hists *hists;
	const struct hist_table *table; /* NULL if it lacks the event */
};

struct compared_row {
	const struct cell **cells;    /* one for each sort key */
	const struct hist_row **rows; /* one for each side; NULL where it has none */
	u32 *ranks;		      /* likewise, once comparison__rank() has run */
};

enum compute_method {
	COMPUTE_DELTA_ABS, /* a delta, ordered by its size */
	COMPUTE_DELTA,
	COMPUTE_RATIO,
	COMPUTE_WEIGHTED,
};

/* How a side's row is set against the baseline's. */
struct computation {
	enum compute_method method;
	s64 baseline_weight, side_weight;
};

/* An option callback for -c, whose target is a struct computation. */
struct error *option_computation(void *computation, const char *argument);

struct comparison {
	const struct compared_side *sides;
	size_t nr_sides;
	VEC(struct compared_row) rows;
	struct arena storage;
};

/* The profiles must have the same sort keys, and with @sides must outlive the comparison. */
void comparison__init(struct comparison *comparison, const struct compared_side *sides,
		      size_t nr_sides);
/* Ranks each side's rows from 1, heaviest first. Rows of equal weight share a rank. */
void comparison__rank(struct comparison *comparison);
/* Drops the rows that are not in both the baseline and another side. */
void comparison__keep_paired(struct comparison *comparison);
/* Largest result for @side first, or for side 0 the largest share; rows that it lacks come last. */
void comparison__order(struct comparison *comparison, const struct computation *computation,
		       size_t side);
void comparison__free(struct comparison *comparison);

/* A function's share of the heap can stay the same while its bytes double, so those are compared.
 */
static inline bool comparison__is_of_amounts(const struct comparison *comparison,
					     const struct computation *computation)
{
	return comparison->sides[0].table->leader->heap_event &&
	       computation->method < COMPUTE_RATIO;
}

/* The row's share of the side's total, in percent. */
double comparison__share(const struct comparison *comparison, const struct compared_row *row,
			 size_t side);
/* A change of share in points or of amount, a ratio or a weighted difference; or else NAN. */
long double comparison__result(const struct comparison *comparison,
			       const struct computation *computation,
			       const struct compared_row *row, size_t side);

static inline u64 compared_row__period(const struct compared_row *row, size_t side)
{
	return row->rows[side] ? row->rows[side]->counts[0].values[METRIC_SELF] : 0;
}

/* The table of @hists for the same event as @table of another profile, or NULL. */
const struct hist_table *hists__matching_table(const struct hists *hists, const struct hists *other,
					       const struct hist_table *table);
