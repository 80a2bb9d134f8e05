/* Keeps the symbols of binaries in use from one recording to the next, and lets the others go. */
#pragma once

#include "analysis/named/named-profile.h"
#include "binary/symbol/dso-store.h"

/* All zeroes is empty. It must not move. */
struct kept_symbols {
	/* Private. */
	struct dso_store store;
	u32 nr_recordings;	  /* since the store was made */
	struct hashmap last_uses; /* by the hash of a build id */
};

/* For the next recording. */
struct dso_store *kept_symbols__store(struct kept_symbols *kept, unsigned int workers);
/* After it was read into @profile, whether or not that failed. */
void kept_symbols__update(struct kept_symbols *kept, const struct named_profile *profile);
void kept_symbols__free(struct kept_symbols *kept);
