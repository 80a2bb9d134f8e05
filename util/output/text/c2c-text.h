/* The text of c2c report. */
#pragma once

#include "output/text/c2c-columns.h"

/* The counts over the whole recording, and what the tables are sorted by. It does not flush. */
void c2c_text__print_totals(struct strbuf *text, const struct c2c *c2c);
void c2c_text__print_tables(struct output *out, struct c2c *c2c, struct c2c_style style);
