/*
 * What qualifies a profile, for outputs that are read far from the terminal: every warning that was
 * logged while it was read, and what its recording and its filters leave out.
 */
#pragma once

#include "base/log.h"
#include "model/session/session.h"

struct note {
	char *text; /* one printable line */
	/* It is about a file's records, such as their loss, of which the stacks show no trace. */
	bool is_of_records;

	/* Private. */
	char *shape; /* what it has in common with its like in another recording */
	char *worst; /* of those alike, the one with the greatest percentage */
	u32 nr_alike, last_source;
};

/* All zeroes is empty. */
struct notes {
	VEC(struct note) list;
	u32 nr_sources;
};

/* Adds the notes of a session that has run, with a log that has been open since its start. */
void notes__add_session(struct notes *notes, const struct session *session,
			const struct warning_log *log);
/* Adds warnings from before or after the reading, but none that is like a note that is there. */
void notes__add_warnings(struct notes *notes, const struct warning_log *log);
/* Whether one of them differs from @other at most in its numbers and its recording. */
bool notes__have_like(const struct notes *notes, const struct note *other);
void notes__free(struct notes *notes);
