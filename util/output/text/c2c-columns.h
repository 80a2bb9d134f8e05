/* The two tables of c2c, a row at a time, for the text and for the browser. */
#pragma once

#include "analysis/c2c/lines.h"
#include "base/output.h"

enum node_detail {
	NODE_NUMBERS,
	NODE_SHARES,
	NODE_CPUS,
	NR_NODE_DETAILS
};

struct c2c_style {
	int node_detail;
	bool full_symbols;
};

enum heading_row {
	HEADING_GROUPS,
	HEADING_NAMES,
	HEADING_DOTS
};

struct c2c_column;

struct c2c_columns {
	const struct c2c *c2c;
	struct c2c_style style;
	VEC(struct c2c_column) list;
};

/* Each replaces what the columns held. All zeroes is none. */
void c2c_columns__of_lines(struct c2c_columns *columns, const struct c2c *c2c);
void c2c_columns__of_sharers(struct c2c_columns *columns, const struct c2c *c2c,
			     struct c2c_style style);
void c2c_columns__free(struct c2c_columns *columns);

/* None of these ends its line, or flushes. */
void c2c_columns__print_heading(const struct c2c_columns *columns, enum heading_row row,
				struct output *out);
/* Among sharers, a NULL @sharer gives the line's own counts, of which theirs are shares. */
void c2c_columns__print_row(const struct c2c_columns *columns, const struct shared_line *line,
			    const struct sharer *sharer, struct output *out);
