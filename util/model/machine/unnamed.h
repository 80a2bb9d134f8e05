/*
 * Says which files leave a real share of the samples without a name, and why. It looks at an evenly
 * thinned selection of the samples, so that its cost does not grow with the recording.
 */
#pragma once

#include "binary/symbol/dso.h"

struct frame_key;
struct machine;

struct surveyed_sample {
	struct dso *dso; /* NULL if nothing was mapped there */
	u64 address;
	u8 cpumode;
};

/* All zeroes takes no samples. */
struct name_survey {
	u64 until_next, stride;
	VEC(struct surveyed_sample) samples;
};

void name_survey__start(struct name_survey *survey);

/* Call it for each sample, and name_survey__add() if it returns true. */
static inline bool name_survey__is_due(struct name_survey *survey)
{
	return --survey->until_next == 0;
}

/* With a NULL @key the sample is passed over, and the next is due. */
void name_survey__add(struct name_survey *survey, const struct frame_key *key);
void name_survey__warn(const struct name_survey *survey, const struct machine *machine);
void name_survey__free(struct name_survey *survey);
