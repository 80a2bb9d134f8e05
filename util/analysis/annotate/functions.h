/* A table's samples, gathered by function and kept by address. */
#pragma once

#include "analysis/hist/addresses.h"
#include "analysis/hist/hists.h"

struct sampled_function {
	struct symbol *symbol;
	const struct hist_table *table;
	struct table_total own; /* of the first event that is shown */
	u64 whole_period;	/* of that event */
	address_counts counts;
};

struct sampled_functions {
	VEC(struct sampled_function) list; /* table by table, hottest first */
	u64 unnamed_samples;
};

/* Appends the table's functions. The hists must have been made with keep_addresses. */
void sampled_functions__add(struct sampled_functions *functions, struct hists *hists,
			    const struct hist_table *table);
/* NULL if the function has no samples. */
const struct sampled_function *sampled_functions__find(const struct sampled_functions *functions,
						       const struct hist_table *table,
						       const struct symbol *symbol);
/* Keeps those of this name, in any of its spellings; or names the nearest. */
struct error *sampled_functions__keep_named(struct sampled_functions *functions, const char *name)
	__must_check;
/* Keeps those with at least this share of their table. */
void sampled_functions__keep_above(struct sampled_functions *functions, double percent);
void sampled_functions__free(struct sampled_functions *functions);
