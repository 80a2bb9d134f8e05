/*
 * A long wait is recorded in pieces, of which only the last knows who ended it. This makes them one
 * again, for a tool that looks at wakers. All zeroes holds none.
 */
#pragma once

#include "format/abi/wait-cause.h"
#include "model/session/workers.h"

struct wait_pieces {
	bool stay_apart; /* then they are only given their wakers */
	VEC(struct held_wait) held;
	struct hashmap held_by_tid;
};

/* Takes a sample of offcpu-time, and hands the workers each wait that is whole. */
void wait_pieces__add(struct wait_pieces *pieces, struct workers *workers, struct machine *machine,
		      struct pending_sample pending, const struct sample *sample);
/* Hands over the waits that will not go on: that of a thread, or with NULL all. */
void wait_pieces__give_up(struct wait_pieces *pieces, struct workers *workers,
			  struct machine *machine, const s32 *tid);
void wait_pieces__free(struct wait_pieces *pieces);
