/*
 * The agent's folder, kept within its bounds. Pieces go oldest first, and a binary goes with the
 * last piece that needs it. Any thread may call these.
 */
#pragma once

#include <pthread.h>

#include "base/build-id.h"
#include "base/error.h"
#include "base/vec.h"
#include "format/data/piece-name.h"

struct shelf_limits {
	u64 age_ns, bytes;
};

struct shelved_piece {
	char name[LONGEST_PIECE_NAME];
	u64 bytes;
	u64 ended; /* on CLOCK_REALTIME */
};

/* Pieces are numbered from 1, in the order in which they were made. */
struct shelved_binary {
	struct build_id id;
	u64 bytes;
	u64 overhead;	   /* of its folders and its link */
	u64 last_piece;	   /* that needs it */
	u64 measured_from; /* its size is a guess until the piece of this number has ended */
	bool is_refused;
};

struct shelf {
	char *folder, *cache_root;
	struct shelf_limits limits;
	bool queues_pieces; /* new ones are to be sent */
	u64 nr_dropped;	    /* pieces that were deleted unsent */

	/* Private. */
	int fd; /* holds the lock that keeps a second agent off */
	pthread_mutex_t lock;
	VEC(struct shelved_piece) pieces; /* finished ones */
	u64 nr_deleted;
	struct shelved_piece current; /* without a name between two */
	VEC(struct shelved_binary) binaries;
	u64 piece_bytes, binary_bytes;
	u64 most_piece_bytes; /* what they took when the disk last had room */
	u64 last_start;
	bool has_told_of_disk;
};

/* Makes the folder, or takes up what an earlier agent left. Close it even if this fails. */
struct error *shelf__open(struct shelf *shelf, const char *folder, struct shelf_limits limits)
	__must_check;
void shelf__close(struct shelf *shelf);
/* In a process that was forked, and must not keep the folder locked. */
void shelf__let_go(struct shelf *shelf);

/* The room that is kept free for the piece that is being written. */
static inline u64 shelf__largest_piece(const struct shelf *shelf)
{
	return shelf->limits.bytes / 16;
}

/* @path is to be freed, even if this fails. */
struct error *shelf__begin_piece(struct shelf *shelf, char **path) __must_check;
/* Returns whether its file is there. */
bool shelf__end_piece(struct shelf *shelf);
/* Makes room for a file that the current piece or the next needs. False if there can be none. */
bool shelf__admit(struct shelf *shelf, const struct build_id *id, const char *path, u64 bytes);
/* Deletes what has grown too old. */
void shelf__trim(struct shelf *shelf);
