/*
 * The rows of one table, with the call trees that the user has opened, as lines. Only the lines
 * that are looked at are worked out, so opening everything costs no more than a screenful.
 */
#pragma once

#include "analysis/hist/call-tree.h"

enum fold {
	FOLD_NONE, /* there is nothing below the line */
	FOLD_CLOSED,
	FOLD_OPEN
};

/* A row, or one function of a branch below it. */
struct outline_line {
	const struct hist_row *row;
	const struct call_branch *branch; /* NULL for the row itself */
	u32 step;
	u32 depth;
	u64 whole; /* what the branch's percentage is of */
	u64 name;  /* of the row or branch; it is made from text, so it holds in the next profile */
	enum fold fold;
};

struct outline_place {
	size_t row, line;
};

struct outline_row {
	const struct hist_row *row;
	struct opened_row *opened; /* or NULL */
};

/* All zeroes is an empty outline. */
struct outline {
	struct hists *hists;
	const struct hist_table *table;
	double percent_limit;
	VEC(struct outline_row) rows;
	struct outline_place selected, top;

	/* Private. */
	bool has_indexed_chains;
	struct hashmap choices; /* by a line's name */
	u32 latest_choice, choice_for_all;
};

/* The selection, in a form that outlives the profile. */
struct outline_bookmark {
	u64 row, line;
	u32 step;
	int lines_above;
};

/* Shows another table. What was open stays open, and the selection goes to the top. */
void outline__show(struct outline *outline, struct hists *hists, const struct hist_table *table);
void outline__free(struct outline *outline);
struct outline_bookmark outline__bookmark(struct outline *outline);
void outline__return_to(struct outline *outline, struct outline_bookmark bookmark);

/* For all that follow, the outline must have rows. */
struct outline_line outline__line(struct outline *outline, struct outline_place place);
/* Moves down, or up if @lines is negative. Returns false if an end was in the way. */
bool outline__advance(struct outline *outline, struct outline_place *place, int lines);
void outline__select_last(struct outline *outline);
/* Moves the top so that a window of @height lines holds the selection, and is full. */
void outline__settle(struct outline *outline, int height);

/* Opens or closes the selected line; with @deep, everything below it too. */
void outline__fold(struct outline *outline, bool open, bool deep);
void outline__fold_all(struct outline *outline, bool open);

static inline int outline_place__compare(struct outline_place a, struct outline_place b)
{
	return a.row != b.row ? COMPARE(a.row, b.row) : COMPARE(a.line, b.line);
}
