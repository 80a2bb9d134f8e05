/* A profile's samples in time order, for the formats that show each thread on its own. */
#pragma once

#include "analysis/named/named-profile.h"

typedef VEC(const struct profile_moment *) moment_list;

struct track {
	u32 event, thread;
	u64 weight;
	moment_list moments; /* never empty */
};

typedef VEC(struct track) track_list;

/* By event, and then the costliest first. @event can be EVERY_EVENT. */
track_list tracks__of(const struct named_profile *profile, u32 event);
void tracks__free(track_list *tracks);
/* Those that are waits, whichever event holds them. */
track_list tracks__of_waits(const struct named_profile *profile);
/* Of all events and threads. Free the vector. */
moment_list moments_in_order(const struct named_profile *profile);

/* The live heap has this many bytes from this time on. */
struct heap_step {
	u64 time, bytes;
};

typedef VEC(struct heap_step) heap_step_list;

/* In time order, and empty if the recording has no heap. The caller frees it. */
heap_step_list heap_steps__of(const struct named_profile *profile, u32 recording);
