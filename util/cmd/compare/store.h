/* The folder of an experiment. A run appears as old/N or new/N only once it is whole. */
#pragma once

#include "analysis/regress/runs.h"

struct store {
	char *root;
	char *sides[NR_SIDES];
	str_vec scratch; /* where the runs in progress write, as absolute paths */
	size_t counts[NR_SIDES];
	bool is_temporary;
};

/* @root is NULL for a temporary folder. One that holds runs is refused. Close it even if this
 * fails. */
struct error *store__open(struct store *store, const char *root) __must_check;
/* Leaves an empty scratch folder for the run with this place in a round. */
struct error *store__begin_run(struct store *store, size_t place) __must_check;
struct error *store__keep_run(struct store *store, size_t place, enum side side) __must_check;
void store__close(struct store *store);
