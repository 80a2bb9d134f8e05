/* Filling a profile. Each call returns the entry that is there already, if there is one. */
#pragma once

#include "model/profile/profile.h"

const char *profile__string(struct profile *profile, const char *text);
/* Two events of one recording stay apart, or one cost would count twice. */
u32 profile__add_event(struct profile *profile, const char *name, bool is_time);
u32 profile__add_mapping(struct profile *profile, const struct map *map);
/* The strings in these two must come from profile__string(). */
u32 profile__add_function(struct profile *profile, const struct profile_function *function);
u32 profile__add_frame(struct profile *profile, const struct profile_frame *frame);
/* Adds to the weight and count of an equal sample. */
u32 profile__add_sample(struct profile *profile, const struct profile_sample *sample);
