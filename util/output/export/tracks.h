/* A profile's samples in time order, for the formats that show each thread on its own. */
#pragma once

#include "analysis/named/named-profile.h"

struct track {
	u32 event, thread;
	u64 weight;
	VEC(const struct profile_moment *) moments; /* never empty */
};

typedef VEC(struct track) track_list;

/* By event, and then the costliest first. @event can be EVERY_EVENT. */
track_list tracks__of(const struct named_profile *profile, u32 event);
void tracks__free(track_list *tracks);
