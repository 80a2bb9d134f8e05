/* Pairs the kernel's lock:contention_begin and lock:contention_end into waits, and sums them up. */
#pragma once

#include "model/session/session.h"

enum lock_grouping {
	LOCKS_BY_STACK,
	LOCKS_BY_THREAD,
	LOCKS_BY_ADDRESS,
	LOCKS_BY_CALLER /* locks whose first waiters have the same caller */
};

enum lock_figure {
	LOCK_ACQUIRED,
	LOCK_CONTENDED,
	LOCK_AVERAGE_WAIT,
	LOCK_TOTAL_WAIT,
	LOCK_LONGEST_WAIT,
	LOCK_SHORTEST_WAIT,
	NR_LOCK_FIGURES
};

/* An empty list lets everything through. */
struct contention_options {
	enum lock_grouping grouping;
	u32 skipped_frames, most_frames;
	str_vec types;	   /* checked by lock_type__check() */
	str_vec locks;	   /* addresses or symbols */
	str_vec functions; /* parts of names, of which a stack must have one */
};

/* All but the figures is that of its first wait. */
struct lock_row {
	u64 figures[NR_LOCK_FIGURES];
	u64 address;
	u32 flags;
	s32 tid;
	const char *comm;   /* the thread's latest */
	const char *symbol; /* of the lock; empty if it has none */
	const char *caller;
	const char *stack; /* a line for each frame */
};

/* All zeroes is empty. Its texts are safe to print, and live until it or the session is freed. */
struct contention {
	VEC(struct lock_row) rows; /* in order of first sight */
	struct arena texts;
};

struct error *contention__read(struct contention *contention, struct session *session,
			       const struct contention_options *options) __must_check;
void contention__free(struct contention *contention);
