/* Moves samples from one profile to another of the same plan, with all that they refer to. */
#pragma once

#include "model/profile/profile.h"

/* Set the first members, and leave the rest zero. */
struct profile_import {
	struct profile *into;
	const struct profile *from;
	const struct frame_table *frames; /* that @from refers to */
	struct comm_table *new_comms;	  /* to add the names to, if the two differ in theirs */

	/* Private: the ids there, or NO_ID until they are needed. */
	u32_vec frame_ids, stack_ids, label_set_ids;
	u32_vec scratch;
};

/* @sample is one of the other profile's, perhaps with less weight. Returns its new index. */
u32 profile_import__add(struct profile_import *import, struct profile_sample sample);
u32 profile_import__label_set(struct profile_import *import, u32 label_set);
void profile_import__free(struct profile_import *import);
