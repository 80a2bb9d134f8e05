/* How the live heap changes with time: in all, and for each place that allocates. */
#pragma once

#include "format/abi/sample.h"
#include "model/machine/machine.h"

/* They lie evenly within the time, and not at its ends, where programs start and tidy up. */
#define HEAP_CHECKPOINTS 8
/* A pipe or a cut file does not say how long it is. So more are kept, and thinned as time goes. */
#define HEAP_MARKS 32

struct heap_site {
	struct thread_snapshot thread; /* held */
	u64_vec chain;		       /* of its first allocation */
	u64 live;
	u64 live_at[HEAP_CHECKPOINTS]; /* once the trends are finished */

	/* Private. */
	u64 marks[HEAP_MARKS];
	u32 nr_marks;
};

/* The most that was live from this time until the next point's, and what was live at its end. */
struct heap_level {
	u64 time, highest, last;
};

struct heap_trends {
	VEC(struct heap_site) sites;
	VEC(struct heap_level) levels; /* a few thousand at most */

	/* Private. */
	struct hashmap site_by_key;
	u64 first, step, mark_spacing, checked_span;
};

/* The time begins at @first, or with the first change if that is later. */
void heap_trends__init(struct heap_trends *trends, u64 first);
u32 heap_trends__site_of(struct heap_trends *trends, const struct sample *sample,
			 const struct thread_snapshot *thread);
/* These two come in time order. @bytes wraps around for a free. */
void heap_trends__change(struct heap_trends *trends, u32 site, u64 time, u64 bytes);
void heap_trends__note_level(struct heap_trends *trends, u64 time, u64 live_bytes);
/* Fills in the checkpoints, for a time that ends at @last. */
void heap_trends__finish(struct heap_trends *trends, u64 last);
/* In bytes a second, or 0 unless its live bytes rise throughout. */
double heap_site__steady_growth(const struct heap_site *site, const struct heap_trends *trends);
void heap_trends__free(struct heap_trends *trends);
