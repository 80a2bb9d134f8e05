/* A recording's waits, summed by cause and by lock, and the longest of them. */
#pragma once

#include "analysis/waits/critical-path.h"

/* Who waited somewhere, or who ended waits. Its span is the longest, as an example. */
struct wait_share {
	u64 time;
	u32 thread; /* that waited */
	const struct wait_span *span;
};

typedef VEC(struct wait_share) wait_shares;

struct wait_group {
	u64 time, longest, count;
	bool has_other_objects;	     /* than that of its first waiter's longest wait */
	wait_shares waiters, wakers; /* the largest first */
};

typedef VEC(struct wait_group) wait_groups;

#define LONGEST_CHAIN_OF_WAKERS 6

/* Each further link is the wait that kept the previous one's waker from going on. */
struct stall {
	size_t length;
	struct stall_link {
		u32 thread;
		const struct wait_span *span;
	} links[LONGEST_CHAIN_OF_WAKERS];
};

struct wait_summary {
	const struct wait_history *history;
	bool *is_idle;
	u32_vec threads;	   /* those that are not idle first, and then by their time */
	wait_groups causes, locks; /* the largest first */
	VEC(struct stall) stalls;
	struct critical_path path;	 /* empty without wakers, or with waits that were summed */
	u64 unknown_time, unknown_count; /* of blocked waits that nothing is known to have ended */
};

struct summary_request {
	u32 most_stalls;
	bool with_idle;
	const struct sample_filter *filter; /* the path is always of all threads */
};

/* The history must outlive it. */
void wait_summary__init(struct wait_summary *summary, const struct wait_history *history,
			struct summary_request request);
void wait_summary__free(struct wait_summary *summary);
