/* Arrows from jumps to their targets, in lanes beside a listing. Short jumps get inner lanes. */
#pragma once

#include "analysis/annotate/annotation.h"

/* Lines of the listing. */
struct jump {
	u32 from, to;
	u32 top, bottom; /* the same two, in order */
};

struct jump_arrows {
	VEC(struct jump) jumps; /* all that stay within the function */
	u32 nr_lanes;		/* that are in use */
	size_t nr_lines;
	u32_vec owners; /* a jump or NO_ID, by lane and then by line */
};

/* A jump for which none of the @most_lanes is free gets no arrow. */
void jump_arrows__lay_out(struct jump_arrows *arrows, const struct annotation *annotation,
			  u32 most_lanes);
void jump_arrows__free(struct jump_arrows *arrows);

enum arrow_piece {
	ARROW_BLANK,
	ARROW_ALONG,
	ARROW_ACROSS,
	ARROW_CROSSING,
	ARROW_TOP,
	ARROW_BOTTOM,
	ARROW_HEAD,
	NR_ARROW_PIECES
};

struct arrow_cell {
	enum arrow_piece piece;
	u32 from; /* the line of the jump that it belongs to, or NO_ID */
};

#define MOST_LANES 8

/* Fills nr_lanes + 1 cells, from the left. */
void jump_arrows__draw(const struct jump_arrows *arrows, u32 line, struct arrow_cell *cells);
const char *arrow_piece__text(enum arrow_piece piece, bool in_unicode);

/* The line that an instruction jumps to, or NO_ID if it does not jump within its function. */
u32 annotation__jump_target(const struct annotation *annotation, u32 instruction);
