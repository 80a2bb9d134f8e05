/*
 * An evenly spread selection of samples, for checks that would cost too much on all. Each sample
 * has a rank that follows from its number, and the lowest ranks are kept. So the selection is the
 * same however the samples were shared out. All zeroes is an empty survey.
 */
#pragma once

#include "model/stacks/chain.h"
#include "model/stacks/frame.h"

struct surveyed_sample {
	u64 rank;
	struct frame *frames; /* leaf first, and without their symbols */
	size_t depth;
	enum stack_end end;
	enum language language;	 /* of its process */
	struct call_chain chain; /* without its addresses */
};

struct survey {
	VEC(struct surveyed_sample) samples;
	u64 nr_offered;
	u64 ranks_left_out; /* so many of the highest */
};

/* Steps of the golden ratio leave no large gaps, whatever the period of a program's loop. */
static inline u64 survey_rank(u64 number)
{
	return (number + 1) * 0x9e3779b97f4a7c15ULL;
}

/* Returns whether the sample with this number is wanted. If so, call survey__add(). */
static inline bool survey__offer(struct survey *survey, u64 number)
{
	survey->nr_offered++;
	return unlikely(~survey_rank(number) >= survey->ranks_left_out);
}

/* The caller fills in the frames, and the chain if there is one. */
struct surveyed_sample *survey__add(struct survey *survey, u64 number, size_t depth);
/* Moves all of @part over, and keeps the lowest ranks. */
void survey__merge(struct survey *survey, struct survey *part);
void survey__free(struct survey *survey);
