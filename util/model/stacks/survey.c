#include "model/stacks/survey.h"

#define SAMPLES_KEPT 1024UL

static int compare_ranks(const void *a, const void *b)
{
	return COMPARE(((const struct surveyed_sample *)a)->rank,
		       ((const struct surveyed_sample *)b)->rank);
}

static void keep_lowest(struct survey *survey)
{
	vec_sort(&survey->samples, compare_ranks);
	while (survey->samples.len > SAMPLES_KEPT) {
		survey->ranks_left_out = ~vec_last(&survey->samples).rank;
		free(survey->samples.items[--survey->samples.len].frames);
	}
}

struct surveyed_sample *survey__add(struct survey *survey, u64 number, size_t depth)
{
	if (survey->samples.len >= 2 * SAMPLES_KEPT)
		keep_lowest(survey);
	vec_push(&survey->samples, { .rank = survey_rank(number),
				     .frames = xreallocarray(NULL, depth, sizeof(struct frame)),
				     .depth = depth });
	return &vec_last(&survey->samples);
}

void survey__merge(struct survey *survey, struct survey *part)
{
	vec_append(&survey->samples, part->samples.items, part->samples.len);
	survey->nr_offered += part->nr_offered;
	part->samples.len = 0;
	survey__free(part);
	keep_lowest(survey);
}

void survey__free(struct survey *survey)
{
	vec_for_each(sample, &survey->samples)
		free(sample->frames);
	vec_free(&survey->samples);
	*survey = (struct survey){ 0 };
}
