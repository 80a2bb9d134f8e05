/*
 * A full ring may drop the record of a mapping, whose samples would then go to what lay there
 * before. So the mappings are read from /proc again. Each is written twice: in doubt when the gap
 * began, and as a fact when it ended. Readers leave the samples between unnamed if it has changed.
 */
#pragma once

#include "capture/ring.h"
#include "cmd/record/sink.h"

/* All zeroes has seen nothing. */
struct resync {
	bool is_owed;
	u64 gap_start;		 /* on the events' clock, like the next two */
	u64 latest, round_start; /* of the records so far, and of those before this round */
	u64 next_allowed_ns;	 /* monotonic */
};

void resync__note(struct resync *resync, const struct ring *ring, const struct loss *gap);
/* After all rings: appends the mappings, if they are owed and, unless @is_last, not too soon. */
void resync__end_round(struct resync *resync, struct sink *sink, const int_vec *offspring,
		       bool is_last, struct strbuf *batch);
