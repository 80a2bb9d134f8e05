/* The header of a sequence: that of its first piece, with the events and build ids of all. */
#pragma once

#include "base/intern.h"
#include "format/data/reader.h"
#include "model/session/time-ranges.h"

struct sequence_header {
	struct reader *whole; /* open on the first piece */

	/* Private. */
	struct intern_table build_ids;
};

/* Takes each piece, the first too. Fails if its records could not be told from the others'. */
struct error *sequence_header__add(struct sequence_header *header, struct reader *piece)
	__must_check;
void sequence_header__free(struct sequence_header *header);
void sequence_header__set_times(struct feature_set *features, const struct time_basis *times);

/* Gives the events of the whole the ids that they have in a piece. */
struct error *evlist__stand_for(struct evlist *whole, struct reader *piece) __must_check;
