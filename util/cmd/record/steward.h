/* For a recording without end: whoever names its pieces, and keeps them within bounds. */
#pragma once

#include "base/build-id.h"
#include "base/error.h"
#include "base/vec.h"

/* Embedded in its owner. The recorder's own thread calls all but admits(). */
struct steward {
	const char *cache_root;
	bool has_told_of_copies; /* that one failed, and none has been made since */
	/* Gives the path of the next piece, to be freed; even if it fails. */
	struct error *(*begin_piece)(struct steward *steward, char **path);
	/* That piece is closed. It takes over @failure, which is why not all was written, or NULL.
	 */
	struct error *(*end_piece)(struct steward *steward, u64 samples, u64 lost,
				   struct error *failure);
	/* The piece needs a file of about this size. Returns whether the cache may hold it. */
	bool (*admits)(struct steward *steward, const struct build_id *id, const char *path,
		       u64 bytes);
	/* Optional: whether the target is gone. */
	bool (*is_over)(struct steward *steward);
	/* Optional: the processes that are likely to be sampled, if not all of the target's are. */
	void (*list_processes)(struct steward *steward, int_vec *pids);
};
