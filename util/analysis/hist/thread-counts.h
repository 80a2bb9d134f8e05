/* The counts that "record -s" stores for each thread as it exits. */
#pragma once

#include "analysis/hist/hists.h"
#include "model/profile/builder.h"

struct counted_thread {
	s32 pid, tid;
	u64_vec counts; /* by the event's index; it may be shorter than their list */
};

struct thread_counts {
	VEC(struct counted_thread) threads; /* in the order of their first counts */

	/* Private. */
	struct hashmap index;
	struct profile_builder builder;
};

/* In place of hists__collect(), since a pipe can be read only once. */
struct error *thread_counts__collect(struct thread_counts *counts, struct hists *hists)
	__must_check;
void thread_counts__free(struct thread_counts *counts);

static inline u64 counted_thread__count(const struct counted_thread *thread,
					const struct evsel *evsel)
{
	return evsel->index < thread->counts.len ? thread->counts.items[evsel->index] : 0;
}
