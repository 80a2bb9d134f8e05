/* The rows of one event in several profiles, paired by what they show rather than by address. */
#pragma once

#include "hist/hists.h"

/* A profile's part in a comparison. The first is the baseline. */
struct compared_side {
	const struct hists *hists;
	const struct hist_table *table; /* NULL if it lacks the event */
};

struct compared_row {
	const struct cell **cells;    /* one for each sort key */
	const struct hist_row **rows; /* one for each side; NULL where it has none */
};

struct comparison {
	const struct compared_side *sides;
	size_t nr_sides;
	VEC(struct compared_row) rows;
	struct arena storage;
};

/* The profiles must have the same sort keys, and with @sides must outlive the comparison. */
void comparison__init(struct comparison *comparison, const struct compared_side *sides,
		      size_t nr_sides);
/* Largest change of share between the baseline and @side first; rows that @side lacks last. */
void comparison__order_by_change(struct comparison *comparison, size_t side);
void comparison__free(struct comparison *comparison);

/* The row's share of the side's total, in percent. */
double comparison__share(const struct comparison *comparison, const struct compared_row *row,
			 size_t side);

/* The table of @hists for the same event as @table of another profile, or NULL. */
const struct hist_table *hists__matching_table(const struct hists *hists, const struct hists *other,
					       const struct hist_table *table);
