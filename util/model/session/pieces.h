/*
 * The files of one "record --switch-output" are pieces of one recording. They have the same event
 * ids, host and command line. Where they are merged one by one, a --time in percent or from the end
 * is of all of them together.
 */
#pragma once

#include "format/data/recording.h"
#include "model/session/time-ranges.h"

struct piece_spans {
	struct hashmap span_by_origin;
	VEC(struct time_range) spans;
};

/* Reads the files' headers, unless @time is NULL. What cannot be read is passed over. */
void piece_spans__measure(struct piece_spans *pieces, const str_vec *paths, const char *time);
/* Gives the times of the first and last sample of all pieces, if this recording is one of them. */
bool piece_spans__find(const struct piece_spans *pieces, const struct recording *recording,
		       struct time_range *span);
void piece_spans__free(struct piece_spans *pieces);
