/*
 * The one profile: (labels, stack) -> period and count. Every table, graph, verdict and export is a
 * view of it. All zeroes is an empty one.
 *
 * Samples are in the order in which they first occurred. All ids depend on how the work was shared
 * out, so a view that numbers things goes through the samples.
 */
#pragma once

#include <regex.h>

#include "model/profile/labels.h"

#define MOST_LABELS 48

/* What a profile keeps of each sample. */
struct profile_plan {
	struct label labels[MOST_LABELS]; /* after label__event_and_comm, which is not listed */
	u32 nr_labels;
	u64 time_origin, time_step;
	const struct evsel *only_event; /* or NULL */
	struct frame_rules frames;
	struct stack_rules stacks;
	enum tristate inlines;
	const regex_t *absorbers; /* functions that count their callees as themselves; or NULL */
	bool with_stacks;
	bool with_branch_history; /* in the stacks; it needs frames of single addresses */
	bool in_any_order; /* the view does not depend on that of the samples, or on their tids */
	bool with_squares;
	bool with_moments;
	bool counts_objects; /* a sample of the heap counts as the allocations that it stands for */
	bool counts_branches; /* each as a sample at its target, with a period of 1 */
	bool weighs_latency;  /* in place of the period */
};

/* All the samples that agree in their labels, their address and their stack. */
struct profile_sample {
	u32 labels;
	frame_id leaf;
	u32 stack; /* or NO_ID */
	s32 tid;   /* of the first */
	u64 period, count;
};

/* Whole numbers add up to the same in any order, which doubles do not. */
struct wide_sum {
	u64 high, low;
};

/* A single sample, for timelines. A wait is placed by its start. */
struct profile_moment {
	u64 time;
	u64 period;
	u32 sample;
	u32 summed;	   /* how many short waits it stands for; or 0 */
	u32 window, slack; /* of those, as in struct wait_window. It begins at @time. */
};

/* In nanoseconds; 0 if no sample has a time. */
struct time_span {
	u64 first, last;
};

struct profile {
	const struct profile_plan *plan;
	const struct comm_table *comms;
	VEC(struct profile_sample) samples;
	VEC(struct wide_sum) squares;	    /* of the periods, in step with samples; or none */
	VEC(struct profile_moment) moments; /* in time order; or none */
	struct frame_table frames;
	struct intern_table stacks;	/* arrays of frames, leaf first */
	struct intern_table label_sets; /* arrays of words */
	VEC(struct time_span) spans;	/* in step with label_sets */
	struct intern_table bytes;	/* of labels */
	size_t stack_bytes;
	struct hashmap sample_index;
};

/* Returns the label's place in a label set. It is added unless it is there. */
u32 profile_plan__add_label(struct profile_plan *plan, struct label label);
/* Likewise, or NO_ID. */
u32 profile_plan__find_label(const struct profile_plan *plan, label_capture *capture);

/* @plan and @comms must outlive it. */
struct profile profile__new(const struct profile_plan *plan, const struct comm_table *comms);
/* Leaves it empty, with its plan. */
void profile__free(struct profile *profile);
/* Roughly, with its place in an index. */
#define BYTES_OF_AN_ENTRY 96
/* Roughly. */
size_t profile__bytes(const struct profile *profile);

u32 profile__add_label_set(struct profile *profile, const u64 *words);
u32 profile__add_stack(struct profile *profile, const u32_vec *frames);
/* Adds to the equal sample, if there is one, and returns its index. */
u32 profile__add_sample(struct profile *profile, const struct profile_sample *sample);
void profile__add_squares(struct profile *profile, u32 sample, struct wide_sum squares);

static inline const struct frame *profile__frame(const struct profile *profile, frame_id id)
{
	return &profile->frames.frames.items[id];
}

/* Leaf first. A sample without a stack has one of no frames. */
static inline const frame_id *profile__stack(const struct profile *profile, u32 stack, u32 *depth)
{
	*depth = stack == NO_ID ? 0 :
				  (u32)(intern__size(&profile->stacks, stack) / sizeof(frame_id));
	return stack == NO_ID ? NULL : intern__bytes(&profile->stacks, stack);
}

static inline const u64 *profile__labels(const struct profile *profile, u32 label_set)
{
	return intern__bytes(&profile->label_sets, label_set);
}

/* The plan must have it. */
static inline u64 profile__label(const struct profile *profile, u32 label_set,
				 label_capture *capture)
{
	return profile__labels(profile,
			       label_set)[profile_plan__find_label(profile->plan, capture)];
}

/* Its index in the recording. */
static inline u32 profile__event(const struct profile *profile, u32 label_set)
{
	return (u32)(*profile__labels(profile, label_set) >> 32);
}

static inline const char *profile__comm(const struct profile *profile, u32 label_set)
{
	return comms__name(profile->comms, (comm_id)*profile__labels(profile, label_set));
}

static inline void time_span__widen(struct time_span *span, struct time_span other)
{
	/* Less one, an unknown time is the latest. */
	span->first = MIN(span->first - 1, other.first - 1) + 1;
	span->last = MAX(span->last, other.last);
}

static inline double wide_sum__value(struct wide_sum sum)
{
	return (double)sum.high * 0x1p64 + (double)sum.low;
}
