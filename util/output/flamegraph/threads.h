/* The threads that a graph tells apart, and the names at the roots of their stacks. */
#pragma once

#include "analysis/named/named-profile.h"

/* One tid under all of its names; in a comparison, all threads of one name, with ids of 0. */
struct flame_thread {
	char *name;
	const char *process;
	s32 pid, tid;
};

typedef VEC(struct flame_thread) flame_threads;

/* These two fill in the threads, and the index among them of each of a profile's threads. */
void flame_threads__list(flame_threads *threads, const struct named_profile *profile, u32_vec *ids);
void flame_threads__pair(flame_threads *threads, const struct named_profile *before,
			 const struct named_profile *after, u32_vec *old_ids, u32_vec *new_ids);

/* A name to be freed for each of the profile's threads; none if all would be the same. */
str_vec flame_threads__roots(const struct named_profile *profile);
