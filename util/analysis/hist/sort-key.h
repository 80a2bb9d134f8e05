/* A sort key as a descriptor: what it takes from a sample, and how that is shown and ordered. */
#pragma once

#include "base/suggest.h"
#include "model/session/session.h"

struct hists;

#define ADDRESS_DIGITS 16
#define LEVEL_WIDTH 4 /* of "[k] " */

enum hist_mode {
	HIST_NORMAL,
	HIST_BRANCH,
	HIST_MEMORY
};

/* What is being counted: a sample, or one branch of it. */
struct hist_item {
	const struct session_event *event;
	const struct branch_entry *branch; /* NULL unless in HIST_BRANCH */
};

/* One value of a key, as describe() fills it in. */
struct cell_draft {
	struct strbuf text;
	/* Rows are ordered by these bytes, and are one row where all of them agree. */
	struct strbuf order;
	u64 number;	    /* the value itself, or a symbol's address */
	u32 width;	    /* to ask of the column, if more than the text's */
	bool replaces_text; /* of an earlier cell with the same order */
};

/* Marks the frame passed to describe() as a caller's, rather than the sampled one. */
#define FRAME_OF_CALLER (1ULL << 32)

struct sort_key {
	const char *name;
	const char *heading;
	enum hist_mode mode; /* the mode that it needs, if not HIST_NORMAL */
	/*
	 * Packs what the key needs into a word. It runs for every sample, so it resolves no name.
	 * It is NULL for a key of frames, whose word is a frame id: the sampled one and, with
	 * --children, each caller.
	 */
	u64 (*capture)(struct hists *hists, const struct hist_item *item);
	/* Runs once for each distinct word. */
	void (*describe)(struct hists *hists, u64 word, struct cell_draft *cell);
	const struct evsel *only_for; /* the one event that it applies to, or NULL */
	u32 least_width;
	bool right_aligned;
	bool ragged;	    /* not padded when it is the last column */
	bool never_cut;	    /* by a column that is too narrow */
	bool times_samples; /* shows its number multiplied by the row's samples */
	bool needs_symbols;
	bool has_level; /* its text starts with "[k] " or the like */
	bool is_cost;	/* its text is its number */
	bool is_filler; /* a column of upstream's that never has a value */
};

/* Each table ends with a NULL name. */
extern const struct sort_key common_sort_keys[];
extern const struct sort_key code_sort_keys[];
extern const struct sort_key sample_sort_keys[];
extern const struct sort_key trace_sort_keys[];
extern const struct sort_key branch_sort_keys[];
extern const struct sort_key memory_sort_keys[];

/* Defines a capture() that takes one field of the sample's details. */
#define CAPTURE_DETAIL(function, field)                                        \
	static u64 function(struct hists *hists, const struct hist_item *item) \
	{                                                                      \
		return item->event->sample.details->field;                     \
	}

u64 hist_item__cpu(struct hists *hists, const struct hist_item *item);

/* Matches as upstream does: the first key that starts with @name, in any case. Or NULL. */
const struct sort_key *sort_key__find(const char *name);
void sort_key__list(str_vec *names);
void sort_key__suggest(struct suggestion *suggestion);

/* The key that describe() was called for. */
const struct sort_key *cell__key(const struct hists *hists, const struct cell_draft *cell);
/* Makes the order given so far a descending one. */
void cell__reverse_order(struct cell_draft *cell);

/* Pieces for describe(). The first two append to the order alone. */
void cell__order_by_text(struct cell_draft *cell, const char *text);
void cell__order_by_number(struct cell_draft *cell, u64 number);
/* Likewise, with all that tells a function from others. */
void cell__order_by_function(struct hists *hists, struct cell_draft *cell,
			     const struct symbol *symbol);
void cell__describe_text(struct cell_draft *cell, const char *text);
/* Appends "[LEVEL] NAME+OFFSET" for @address, or without a symbol "[LEVEL] RAW_ADDRESS". */
void cell__add_place(struct cell_draft *cell, char level, const struct symbol *symbol, u64 address,
		     u64 raw_address);
void cell__describe_cpu(struct hists *hists, u64 cpu, struct cell_draft *cell);
void cell__describe_page_size(struct hists *hists, u64 size, struct cell_draft *cell);
void cell__describe_dso(struct hists *hists, u64 frame, struct cell_draft *cell);
/* For the DSO of a branch or of data, which upstream orders from Z to A. */
void cell__describe_other_dso(struct hists *hists, u64 frame, struct cell_draft *cell);
void cell__describe_symbol(struct hists *hists, u64 frame, struct cell_draft *cell);
