/* A stack that starts with the branches that led to the sample, the latest first. */
#pragma once

#include "model/session/event.h"

/* What is known of the branches that one frame of such a stack stands for. */
struct branch_note {
	u64 cycles;	 /* at a source: of the blocks that ended there */
	u64 loop_cycles; /* at the first source of a loop: of all its iterations */
	u64 nr_timed;	 /* the blocks that have cycles */
	u64 nr_loops, nr_iterations;
	u64 nr_taken, nr_judged, nr_predicted, nr_aborted; /* at a target */
	u32 types;					   /* a bit for each branch__type() */
	u32 traits;					   /* enum branch_trait */
};

enum branch_trait {
	BRANCH_FORWARD = 1, /* of a conditional one, like the next */
	BRANCH_BACKWARD = 2,
	BRANCH_CROSSES_4K = 4,
	BRANCH_CROSSES_2M = 8,
};

/* One thread's scratch space. All zeroes is ready for use. */
struct branch_history {
	u32_vec frames;		       /* leaf first */
	VEC(struct branch_note) notes; /* in step with them, up to the last branch */
};

/*
 * Each branch gives its target and its source, and a loop's iterations are folded into one. The
 * callers of @stack that the branches do not show follow. @stack may be NULL.
 */
void branch_history__make(struct branch_history *history, const struct session_event *event,
			  const u32_vec *stack);
void branch_history__free(struct branch_history *history);

void branch_note__add(struct branch_note *sum, const struct branch_note *note, u64 times);
