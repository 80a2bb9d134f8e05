/* One value of a sort key: its text, and its place in the order of rows. */
#pragma once

#include "model/profile/profile.h"
#include "model/session/session.h"

#define ADDRESS_DIGITS 16
#define LEVEL_WIDTH 4 /* of "[k] " */

struct cell {
	const char *text;
	u32 length;
	u32 width;
	u64 number;
	const void *order;
	u32 order_size;
	const struct cell *plain; /* without what differs between builds; NULL if that is all */
};

struct cell_style {
	bool full_paths;
	bool show_addresses;
	bool pairs_builds; /* code is known by those names that a rebuild keeps */
	bool nanoseconds;
	bool raw_trace;
};

/* A cell as a key's describe() fills it in. */
struct cell_draft {
	struct strbuf text;
	struct strbuf plain; /* or empty */
	/* Rows are ordered by these bytes, and are one row where all of them agree. */
	struct strbuf order;
	u64 number;	    /* the value itself, or a symbol's address */
	u32 width;	    /* to ask of the column, if more than the text's */
	bool replaces_text; /* of a cell with the same order, unless that has a greater number */

	/* What describe() may look at. */
	const struct sort_key *key;
	const struct cell_style *style;
	const struct profile *profile;
	struct session *session;
	u64 first_time;	    /* of the samples with these labels */
	bool is_beside_dso; /* another column */
	bool is_beside_ipc;
};

/* Marks the frame passed to describe() as a caller's, rather than the sampled one. */
#define FRAME_OF_CALLER (1ULL << 32)

int cell__compare(const struct cell *a, const struct cell *b);

/* Of a word whose low half is a frame. */
static inline const struct frame *cell__frame(const struct cell_draft *cell, u64 word)
{
	return profile__frame(cell->profile, (frame_id)word);
}

/* Pieces for describe(). The first four change the order alone. */
void cell__order_by_text(struct cell_draft *cell, const char *text);
void cell__order_by_number(struct cell_draft *cell, u64 number);
/* With all that tells a function from others. */
void cell__order_by_function(struct cell_draft *cell, const struct symbol *symbol);
/* Makes the order given so far a descending one. */
void cell__reverse_order(struct cell_draft *cell);
/* Puts what is unknown last, and returns whether it is known. */
bool cell__order_known_first(struct cell_draft *cell, const void *known);
void cell__describe_text(struct cell_draft *cell, const char *text);
/* Appends "[LEVEL] NAME+OFFSET" for @address, or without a symbol "[LEVEL] RAW_ADDRESS". */
void cell__add_place(struct cell_draft *cell, char level, const struct symbol *symbol, u64 address,
		     u64 raw_address);

/* These serve as describe() for several keys. */
void cell__describe_cpu(struct cell_draft *cell, u64 cpu);
/* Of an id above a comm. */
void cell__describe_task(struct cell_draft *cell, u64 word);
void cell__describe_source_line(struct cell_draft *cell, u64 frame);
void cell__describe_page_size(struct cell_draft *cell, u64 size);
void cell__describe_dso(struct cell_draft *cell, u64 frame);
/* For the DSO of a branch or of data, which upstream orders from Z to A. */
void cell__describe_other_dso(struct cell_draft *cell, u64 frame);
void cell__describe_symbol(struct cell_draft *cell, u64 frame);
