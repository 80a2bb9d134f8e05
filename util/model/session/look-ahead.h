/*
 * Fetches what the coming records will need while the present one is delivered. Finding a sample's
 * stack misses the CPU's caches several times in a row, which would cost more than all else.
 */
#pragma once

#include "format/data/order.h"
#include "model/machine/machine.h"

/* In records: how far ahead their bytes, their stacks' ids, and what those lead to are fetched. */
#define RECORD_DISTANCE 16
#define CHAIN_DISTANCE 8
#define STACK_DISTANCE 4
#define FRAMES_DISTANCE 2
#define CHAINS_AHEAD 16

struct chain_ahead {
	const void *addresses; /* NULL if the record has no chain that was looked at */
	struct chain_hash hash;
	u64 versions;
	stack_id stack; /* if it is known already and its frames will be read; or NO_ID */
};

/* All zeroes is ready for use. */
struct look_ahead {
	bool wants_stacks; /* set once the tool has asked for one */
	struct chain_ahead chains[CHAINS_AHEAD];
	const struct chain_ahead *present; /* or NULL */
};

struct session;

void session__look_ahead_at_stacks(struct session *session, const struct queued_record *records,
				   size_t present, size_t count);

/* After the last of the records, whose bytes may then be used for others. */
static inline void look_ahead__forget(struct look_ahead *ahead)
{
	*ahead = (struct look_ahead){ .wants_stacks = ahead->wants_stacks };
}

static inline struct chain_hash look_ahead__hash(const struct look_ahead *ahead,
						 const struct call_chain *chain)
{
	return ahead->present && ahead->present->addresses == chain->addresses && chain->length ?
		       ahead->present->hash :
		       call_chain__hash(chain);
}
