/* The tables of perf lock. */
#pragma once

#include "analysis/lock/contention.h"

struct lock_style {
	bool is_report;	       /* the layout of "lock report", with a name in front */
	int_vec keys, fields;  /* of enum lock_figure */
	u32 most_rows;	       /* 0 for all */
	const char *separator; /* or NULL */
	bool quiet, with_stacks;
};

/* An option callback for a list of figures' names, whose target is an int_vec. */
struct error *option_lock_figures(void *figures, const char *argument);
/* Sorts the rows, and prints those that have a whole wait. Returns how many it printed. */
size_t lock_text__print(struct output *out, struct contention *contention,
			enum lock_grouping grouping, const struct lock_style *style);
