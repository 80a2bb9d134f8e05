/* Keeps the symbols of binaries in use from one recording to the next, and lets the others go. */
#pragma once

#include "base/hashmap.h"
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
/* That recording has needed this binary. */
void kept_symbols__note_use(struct kept_symbols *kept, const struct build_id *build_id);
/* After its machine is freed, whether or not it could be read. */
void kept_symbols__end_recording(struct kept_symbols *kept);
void kept_symbols__free(struct kept_symbols *kept);
