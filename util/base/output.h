/*
 * Bulk output to a descriptor. Writers append to @text and call output__relieve() between items.
 * The first write error is kept, and later output is dropped.
 */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"

#define OUTPUT_CHUNK (64UL << 10)

struct output {
	struct strbuf text;
	int fd;
	int error_code;
	bool color;
};

void output__flush(struct output *output);
/* Appends text that was made elsewhere. Much of it is written without a copy. */
void output__add(struct output *output, const struct strbuf *text);
/* Flushes and frees. A reader that went away (EPIPE) is not an error. */
struct error *output__finish(struct output *output) __must_check;

/* Returns false once there is no point in producing more. */
static inline bool output__relieve(struct output *output)
{
	if (unlikely(output->text.len >= OUTPUT_CHUNK))
		output__flush(output);
	return !output->error_code;
}
