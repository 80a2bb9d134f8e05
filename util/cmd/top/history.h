/*
 * The recent samples, merged where they are alike, in a form that any sort key can be applied to.
 * It refers to no frame, stack or comm id, so the machine may forget those. All zeroes is empty.
 *
 * Samples fade by being dropped at random. Counts thus stay whole, what is rare frees its memory,
 * and what remains is a fair sample whose expected weights fall exponentially with age.
 */
#pragma once

#include "model/session/session.h"

struct weight {
	u64 samples, period;
};

struct history_counts {
	struct weight settled; /* in the intervals that have ended */
	struct weight fresh;
};

struct history {
	struct intern_table samples;	   /* each a struct kept_sample and what follows it */
	VEC(struct history_counts) counts; /* in step with them */
	space_list spaces;		   /* as they were when sampled */
	struct hashmap space_by_version;
	size_t bytes;
	u64 random_state;
	struct strbuf scratch;
};

/* Past this, half of all samples are dropped early. */
#define MOST_HISTORY_BYTES (64UL << 20)

void history__add(struct history *history, struct session *session,
		  const struct session_event *event);
/* Ends an interval: keeps so many eighths of the older samples, and adds the fresh ones to them. */
void history__settle(struct history *history, u32 eighths_kept);

/* The event stands for that many samples, and has the sum of their periods. */
typedef void history_visitor(void *context, const struct session_event *event, u64 samples);
/* Visits the settled samples. */
void history__replay(const struct history *history, struct session *session, history_visitor *visit,
		     void *context);
void history__free(struct history *history);
