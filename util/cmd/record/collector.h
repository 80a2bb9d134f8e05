/* Empties the rings into the recorder's batch, and deals with what a full one has dropped. */
#pragma once

#include "cmd/record/buffers.h"
#include "cmd/record/off-cpu.h"
#include "cmd/record/resync.h"
#include "cmd/record/thinning.h"

struct collector {
	/* Set by the owner. */
	const struct record_options *options;
	const struct counters *counters;
	struct off_cpu *off_cpu;
	ring_list rings;
	struct buffer_plan plan;

	bool overwrites; /* some ring does; known after a round */
	u64 horizon;	 /* of the last round */
	struct losses losses;
	struct resync resync;

	/* Private. */
	struct thinning thinning;
	bool may_have_overflowed, round_has_gap;
	u64 rounds, rounds_with_gaps;
	u64 last_round_ns;
};

/* Whether it is time for the round to end although no ring has asked for that. */
bool collector__is_due(const struct collector *collector, bool in_haste);
/* Within a round: drains only the rings that have the records of mappings, and a user's switches.
 */
void collector__take_mappings(struct collector *collector, struct strbuf *batch);
/* Rings that overwrite, and the kernel's counts of losses, are read only @at_end of a file. */
void collector__end_round(struct collector *collector, bool at_end, struct strbuf *batch);
/* Says what was skipped or lost beside @samples, and what this user can do about it. */
void collector__warn(const struct collector *collector, u64 samples, u64 lost);
/* Unmaps the rings too. */
void collector__free(struct collector *collector);
