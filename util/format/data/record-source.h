/*
 * Where a session's records come from: a file, a pipe, a runtime's own stream or the live rings.
 * They come in the order in which they were written. FINISHED_ROUND records say how far that is
 * from the order of time, and LOST records what is missing.
 */
#pragma once

#include "format/abi/record.h"

struct record {
	const struct record_header *header;
	u64 offset;	/* in the file; of its wrapper, if it was compressed */
	bool transient; /* its bytes last only until the next record is read */
};

/* Embedded in its owner. */
struct record_source {
	/* Returns false at the end. A live source never waits, and may have more later. */
	bool (*next)(struct record_source *source, struct record *record);
};

/* Over whole records that are trusted, in a buffer that does not change meanwhile. */
struct buffer_source {
	struct record_source source;
	const char *next, *end;
};

static inline bool buffer_source__next(struct record_source *source, struct record *record)
{
	struct buffer_source *buffer = container_of(source, struct buffer_source, source);

	*record = (struct record){ record__next(&buffer->next, buffer->end), .transient = true };
	return record->header != NULL;
}

static inline struct buffer_source buffer_source__over(const struct strbuf *records)
{
	const char *start = strbuf__str(records);

	return (struct buffer_source){ { buffer_source__next }, start, start + records->len };
}
