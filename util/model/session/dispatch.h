/*
 * Sends each sample to the workers with its thread. Four kinds depend on earlier or later records,
 * and are settled here first: those with a group's counts, those whose call chain comes later,
 * waits, and allocations.
 */
#pragma once

#include "model/session/heap-ledger.h"
#include "model/session/wait-pieces.h"

/* A copy of a sample that waits for the user half of its call chain. */
struct deferred_sample {
	struct record_header *record;
	u64 offset;
	u64 cookie;
	s32 tid;
};

/* Set the first five members, and leave the rest zero. */
struct dispatcher {
	const struct evlist *evlist;
	struct machine *machine;
	struct workers *workers;
	struct sample_totals *totals;
	const struct evsel *joined_waits; /* their event, if the tool wants wakers; else NULL */
	struct heap_ledger heap;	  /* the owner may open it */
	bool keeps_chains_apart; /* the owner may set it, and samples then end in their cookies */

	/* Private. */
	struct hashmap previous_count_by_id;
	u64_vec previous_counts;
	VEC(struct deferred_sample) deferred;
	struct wait_pieces pieces;
};

void dispatcher__add(struct dispatcher *dispatcher, const struct record_header *record, u64 offset);
/* Takes a record with the user half of a chain. Returns false if it is malformed. */
bool dispatcher__take_chain(struct dispatcher *dispatcher, const struct session_event *event);
/* Sends on the samples whose user chains will never come: those of a thread, or with NULL all. */
void dispatcher__give_up(struct dispatcher *dispatcher, const s32 *tid);
void dispatcher__free(struct dispatcher *dispatcher);
