/*
 * Where a reader's bytes come from: a mapped file, a pipe or a zstd stream. Each shows a window of
 * bytes, and input__need() widens it.
 */
#pragma once

#include "base/error.h"
#include "base/mapping.h"
#include "base/strbuf.h"

struct input {
	const u8 *next;
	const u8 *end;
	u64 end_offset;	     /* of @end, in the file or stream */
	struct error *error; /* why no more bytes came, if it was not the end; owned here */

	/* Appends to the buffer and returns whether it got anything. NULL for a mapped file. */
	bool (*refill)(struct input *input);
	struct strbuf buffer;
	int fd;
	struct zstd_input *zstd;
};

/* Over part of a mapping, whose bytes stay valid for as long as it does. */
void input__init_mapped(struct input *input, const struct mapping *mapping, u64 start, u64 end);
/* The bytes of the other two kinds are valid until the next input__need(). @fd stays the caller's.
 */
void input__init_pipe(struct input *input, int fd);
/* Gives a zstd input, which starts as zeroes, its next bytes once it has run dry. They are copied.
 */
void input__feed_zstd(struct input *input, const void *bytes, size_t size);
void input__free(struct input *input);

static inline size_t input__available(const struct input *input)
{
	return (size_t)(input->end - input->next);
}

static inline u64 input__offset(const struct input *input)
{
	return input->end_offset - input__available(input);
}

bool input__widen(struct input *input, size_t size);

/* Whether @size bytes are, or could be brought, in the window. */
static inline bool input__need(struct input *input, size_t size)
{
	return likely(input__available(input) >= size) || input__widen(input, size);
}

/* Moves past @size bytes, and appends them to @kept unless it is NULL. False if they are not all
 * there. */
bool input__consume(struct input *input, u64 size, struct strbuf *kept);
