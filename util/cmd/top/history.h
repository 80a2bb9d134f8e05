/*
 * The recent samples, as profiles that any view can be made from.
 *
 * Samples fade by being dropped at random. Counts thus stay whole, what is rare frees its memory,
 * and what remains is a fair sample whose expected weights fall exponentially with age.
 */
#pragma once

#include "model/profile/profile.h"

struct history {
	struct profile settled; /* of the intervals that have ended */
	struct profile fresh;
	u64 random_state;
};

/* Past this, half of all samples are dropped early. */
#define MOST_HISTORY_BYTES (64UL << 20)

struct history history__new(const struct profile_plan *plan, const struct comm_table *comms);
/* After samples were added to the fresh ones. */
void history__limit(struct history *history);
/* Ends an interval: keeps so many eighths of the older samples, and adds the fresh ones to them. */
void history__settle(struct history *history, u32 eighths_kept);
/* Frees the maps and binaries that neither it, @shown nor a thread has. @shown may be NULL. */
void history__sweep(struct history *history, struct machine *machine, const struct profile *shown);
/* Frees the names that neither it nor a thread has. No other profile may need them. */
void history__renew_comms(struct history *history, struct thread_table *threads);
/* For when those have been freed. Views then look them up anew. */
void history__forget_jit_symbols(struct history *history);
void history__free(struct history *history);
