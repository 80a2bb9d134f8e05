/* A sort key as a descriptor: what it takes from a sample, and how that is shown and ordered. */
#pragma once

#include "analysis/hist/cell.h"
#include "base/suggest.h"

enum hist_mode {
	HIST_NORMAL,
	HIST_BRANCH,
	HIST_MEMORY
};

struct sort_key {
	const char *name;
	const char *heading;
	enum hist_mode mode; /* the mode that it needs, if not HIST_NORMAL */
	/* Whose word it shows. Without one, the sampled frame, and with --children each caller. */
	struct label label;
	/* Runs once for each distinct word. */
	void (*describe)(struct cell_draft *cell, u64 word);
	const struct evsel *only_for; /* the one event that it applies to, or NULL */
	u32 least_width;
	bool is_parent; /* its word is the frame that matches --parent, or NO_ID */
	bool right_aligned;
	bool ragged;	    /* not padded when it is the last column */
	bool never_cut;	    /* by a column that is too narrow */
	bool times_samples; /* shows its number multiplied by the row's samples */
	bool needs_symbols;
	bool needs_address; /* it can differ within a function */
	bool needs_lines;
	bool has_level; /* its text starts with "[k] " or the like */
	bool is_cost;	/* its text is its number */
	bool is_filler; /* a column of upstream's that never has a value */
};

/* Each table ends with a NULL name. */
extern const struct sort_key code_sort_keys[];
extern const struct sort_key sample_sort_keys[];
extern const struct sort_key trace_sort_keys[];
extern const struct sort_key branch_sort_keys[];
extern const struct sort_key memory_sort_keys[];
extern const struct sort_key process_sort_keys[];
extern const struct sort_key wait_sort_keys[];

/* Matches as upstream does: the first key that starts with @name, in any case, but "lock" is not
 * "locked". Or NULL. */
const struct sort_key *sort_key__find(const char *name);
void sort_key__list(str_vec *names);
void sort_key__suggest(struct suggestion *suggestion);

/* Whether it has a value for each frame of a stack, rather than one for the sample. */
static inline bool sort_key__is_of_frames(const struct sort_key *key)
{
	return !key->label.capture && !key->is_parent;
}
