/*
 * Where a reader's bytes come from: a mapped file, a pipe or a zstd stream. Each shows a window of
 * bytes, and source__need() widens it.
 */
#pragma once

#include "base/error.h"
#include "base/mapping.h"
#include "base/strbuf.h"

struct source {
	const u8 *next;
	const u8 *end;
	u64 end_offset;	     /* of @end, in the file or stream */
	struct error *error; /* why no more bytes came, if it was not the end; owned here */

	/* Appends to the buffer and returns whether it got anything. NULL for a mapped file. */
	bool (*refill)(struct source *source);
	struct strbuf buffer;
	int fd;
	struct zstd_input *zstd;
};

/* Over part of a mapping, whose bytes stay valid for as long as it does. */
void source__init_mapped(struct source *source, const struct mapping *mapping, u64 start, u64 end);
/* The bytes of these two are valid until the next source__need(). @fd stays the caller's. */
void source__init_pipe(struct source *source, int fd);
void source__init_zstd(struct source *source);
/* Gives a zstd source its next input, once it has run dry. The bytes are copied. */
void source__feed_zstd(struct source *source, const void *bytes, size_t size);
void source__free(struct source *source);

static inline size_t source__available(const struct source *source)
{
	return (size_t)(source->end - source->next);
}

static inline u64 source__offset(const struct source *source)
{
	return source->end_offset - source__available(source);
}

bool source__widen(struct source *source, size_t size);

/* Whether @size bytes are, or could be brought, in the window. */
static inline bool source__need(struct source *source, size_t size)
{
	return likely(source__available(source) >= size) || source__widen(source, size);
}

/* Moves past @size bytes, and appends them to @kept unless it is NULL. False if they are not all
 * there. */
bool source__consume(struct source *source, u64 size, struct strbuf *kept);
