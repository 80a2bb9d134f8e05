/* Shared by the stages of hists__finish(); private to this folder. */
#pragma once

#include "analysis/hist/hists.h"

enum context_word {
	CONTEXT_EVENT,
	CONTEXT_COMM,
	CONTEXT_SHOWN,
	CONTEXT_TID, /* 0 unless for_views */
	CONTEXT_FIRST_KEY
};

/* A stack through a row: the part of its path from the row's own step on. */
struct chain_use {
	u32 tally;
	u32 first_step;
};

/* What merging has learnt about a context. */
struct scope {
	u32 table;
	u32 member; /* of the table's group */
	u32 cells;  /* a tuple that starts with the table; NO_ID if the filter hides it */
};

/* Tuples of cell ids, and the caches that lead to them. */
struct attribution {
	struct cell_draft draft;
	struct intern_table tuples;
	VEC(struct scope) scopes; /* by context */
	u32_vec sampled_site;	  /* by frame */
	u32_vec caller_step;	  /* by frame */
	bool sites_follow_symbols;
	struct hashmap site_by_symbol, step_by_symbol;
	u32_vec path_of_stack;
	struct intern_table node_identities;
	struct hashmap step_by_parts;
	u32_vec scratch;

	VEC(struct hist_row *) rows;
	struct hashmap row_by_cells;
	u64_vec latest_row_of_site; /* the scope's tuple and the row */
	u32 latest_stamp;
	u32_vec group_of_node;	  /* for building call trees */
	VEC(struct chain) chains; /* scratch for call trees */
};

/* For a frame that the filter keeps from being a row, or from appearing in call graphs too. */
#define HIDDEN_SITE (NO_ID - 1)
#define SKIPPED_STEP (NO_ID - 1)

/* Each resolves its argument on first sight. */
struct scope hists__scope(struct hists *hists, u32 context);
u32 hists__sampled_site(struct hists *hists, frame_id frame);
u32 hists__path(struct hists *hists, stack_id stack);

/* Adds to the tally with the same context, leaf and chain. */
void hists__tally(struct hists *hists, const struct tally *addition);
void hists__tally_pending(struct hists *hists);

/* With tallies_by_function. Returns false for a sample that has to be tallied by itself. */
bool hists__list_sample(struct hists *hists, const struct tally *tally,
			const struct frame_key *leaf);
/* The last tallies need not be found again, which saves most of the work. */
void hists__tally_listed(struct hists *hists, bool is_last);
void address_lists__free(struct address_lists *lists);
/* Whether all addresses of a function are in the same rows. */
bool hists__sites_follow_symbols(const struct hists *hists);

static inline void hists__tally_later(struct hists *hists, const struct tally *addition,
				      const struct frame_key *leaf)
{
	machine__prefetch_frame(hists->machine, leaf);
	hists->pending[hists->nr_pending++] = (struct pending_tally){ *addition, *leaf };
	if (hists->nr_pending == PENDING_TALLIES)
		hists__tally_pending(hists);
}

void hists__build_rows(struct hists *hists);
void hists__order_rows(struct hists *hists, struct hist_table *table);
void hists__order_by_chosen_event(const struct hists *hists, struct hist_table *table);
#define ALL_LEVELS NO_ID
/* By the layout's order, leaving out the keys of other levels of the hierarchy. */
int hists__compare_rows(const struct hists *hists, const struct hist_table *table,
			const struct hist_row *a, const struct hist_row *b, u32 level);
struct attribution *attribution__new(const struct hists *hists);
void attribution__free(struct attribution *attribution);

static inline const u32 *hists__path_steps(const struct hists *hists, u32 path, size_t *length)
{
	*length = intern__size(&hists->paths, path) / sizeof(u32);
	return intern__bytes(&hists->paths, path);
}
