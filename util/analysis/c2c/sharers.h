/* Divides the samples of one line by offset, code and thread. */
#pragma once

#include "analysis/c2c/c2c.h"

/* Fills in the line's home and sharers. @samples are indexes in the profile, in its order. */
void c2c__divide_line(struct c2c *c2c, struct shared_line *line, const u32_vec *samples);
/* Less than 0 if @a has suffered more. */
int snoop_kind__compare(const struct snoop_kind *snoops, const struct access_counts *a,
			const struct access_counts *b);
void shared_line__free(struct shared_line *line);
