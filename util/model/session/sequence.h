/*
 * Several files that a session reads as one recording: a folder's, or those of several -i. They are
 * taken one at a time, oldest first, and those outside --time are left out. Each starts with what
 * was running then, so none depends on another. All zeroes is a lone recording.
 */
#pragma once

#include "format/data/reader.h"
#include "model/session/session-options.h"
#include "model/session/time-ranges.h"

struct sequence_piece {
	char *path;
	struct time_basis times; /* on its own clock */
	u64 shift; /* added to those, modulo 2^64, it gives the times of the sequence */
	u64 bytes;
	u64 origin;	     /* a hash that is equal for the pieces of one run of a recorder */
	bool is_empty;	     /* it says that it has no samples */
	bool needs_its_past; /* what is live in a heap was allocated at any earlier time */
};

struct sequence {
	VEC(struct sequence_piece) pieces;
	u64 bytes_total, bytes_done;
	struct reader reader; /* of the piece that is being read */
	bool is_whole;	      /* no piece so far was damaged or left unfinished */

	/* Private. */
	struct record_source source;
	size_t next;
	const struct evlist *events;
	struct strbuf copy;
};

/* Whether @path, with any further -i, needs a sequence. */
bool sequence__is_needed(const struct session_options *options, const char *path);
/* For messages. To be freed. */
char *sequence__name(const struct session_options *options, const char *path);
/* Chooses the pieces, and makes @whole describe them all. It is not for reading records. */
struct error *sequence__open(struct sequence *sequence, const struct session_options *options,
			     const char *path, struct reader *whole) __must_check;
/*
 * Opens the next piece, and has @events take its records as their own. Returns NULL at the end.
 * Nothing may refer to the records of the last one any more.
 */
const struct sequence_piece *sequence__next(struct sequence *sequence, struct evlist *events);
/* Of that piece, with the times of the sequence. */
struct record_source *sequence__source(struct sequence *sequence);
/* After its last record: warns of what was wrong with it. */
struct error *sequence__end_piece(struct sequence *sequence) __must_check;
void sequence__free(struct sequence *sequence);

/* What tells the pieces of one run of a recorder from others. */
u64 recording__origin(const struct recording *recording);
