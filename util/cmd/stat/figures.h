/* The figures that are derived from counts and printed beside them, such as "insn per cycle". */
#pragma once

#include "cmd/stat/mean-counts.h"
#include "cmd/stat/metrics.h"

struct figure {
	double value; /* NaN if a count that it needs is missing */
	const char *unit;
	int decimals;
	const char *suffix; /* in the table only: "", " ", "%" or " %" */
	bool is_rate;	    /* left out by --metric-only */
	bool is_requested;  /* with -M */
};

typedef VEC(struct figure) figure_list;

struct figure_source {
	const struct evlist *evlist;
	const bound_metrics *metrics;
	const struct mean_counts *means;
	const struct scope_counts *scope;
	u32 first, end; /* the indexes of the events that a figure may draw on */
};

/* Appends an event's figures. Which ones there are depends on the events, not on their counts. */
void figures__derive(figure_list *figures, const struct figure_source *source,
		     const struct evsel *evsel);
