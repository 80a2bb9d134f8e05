#include "format/data/input.h"

#include <errno.h>
#include <zstd.h>

#include "base/memory.h"
#include "format/data/format.h"

#define REFILL_SIZE (256UL << 10)

struct zstd_input {
	ZSTD_DStream *stream;
	struct strbuf copy;
	ZSTD_inBuffer pending; /* over @copy */
	u64 produced;	       /* from the latest input */
};

void input__init_mapped(struct input *input, const struct mapping *mapping, u64 start, u64 end)
{
	const u8 *bytes = mapping->bytes ? mapping->bytes : (const u8 *)"";

	*input = (struct input){ .next = bytes + start, .end = bytes + end, .end_offset = end };
}

static bool refill_from_pipe(struct input *input)
{
	char *room = strbuf__reserve(&input->buffer, REFILL_SIZE);
	ssize_t got = TEMP_FAILURE_RETRY(read(input->fd, room, REFILL_SIZE));

	if (got < 0)
		input->error = error__system(errno, "reading failed");
	else
		input->buffer.len += (size_t)got;
	return got > 0;
}

void input__init_pipe(struct input *input, int fd)
{
	*input = (struct input){ .refill = refill_from_pipe, .fd = fd };
}

static bool refill_from_zstd(struct input *input)
{
	struct zstd_input *zstd = input->zstd;
	ZSTD_outBuffer out = { strbuf__reserve(&input->buffer, REFILL_SIZE), REFILL_SIZE, 0 };

	/* With all input taken, the decoder can still hold output. */
	do {
		size_t result = ZSTD_decompressStream(zstd->stream, &out, &zstd->pending);

		if (ZSTD_isError(result)) {
			input->error = error__new("the compressed data is damaged (%s)",
						  ZSTD_getErrorName(result));
			return false;
		}
	} while (!out.pos && zstd->pending.pos < zstd->pending.size);
	zstd->produced += out.pos;
	if (zstd->produced > LARGEST_DECOMPRESSED_RECORD) {
		input->error = error__new("a compressed record expands past the limit of %u MiB",
					  LARGEST_DECOMPRESSED_RECORD >> 20);
		return false;
	}
	if (!out.pos)
		input->refill = NULL;
	input->buffer.len += out.pos;
	return out.pos > 0;
}

void input__feed_zstd(struct input *input, const void *bytes, size_t size)
{
	if (!input->zstd) {
		input->zstd = xcalloc(1, sizeof(*input->zstd));
		input->zstd->stream = ZSTD_createDStream();
	}
	strbuf__clear(&input->zstd->copy);
	strbuf__add(&input->zstd->copy, bytes, size);
	input->zstd->pending = (ZSTD_inBuffer){ input->zstd->copy.data, size, 0 };
	input->zstd->produced = 0;
	input->refill = refill_from_zstd;
}

void input__free(struct input *input)
{
	if (input->zstd) {
		ZSTD_freeDStream(input->zstd->stream);
		strbuf__free(&input->zstd->copy);
	}
	free(input->zstd);
	strbuf__free(&input->buffer);
	error__free(input->error);
	*input = (struct input){ 0 };
}

bool input__widen(struct input *input, size_t size)
{
	while (input__available(input) < size) {
		size_t kept = input__available(input);
		bool grew;

		if (!input->refill || input->error)
			return false;
		if (kept)
			memmove(input->buffer.data, input->next, kept);
		input->buffer.len = kept;
		grew = input->refill(input);
		input->end_offset += input->buffer.len - kept;
		input->next = (const u8 *)input->buffer.data;
		input->end = input->next + input->buffer.len;
		if (!grew)
			return false;
	}
	return true;
}

bool input__consume(struct input *input, u64 size, struct strbuf *kept)
{
	while (size && input__need(input, 1)) {
		size_t step = (size_t)MIN(size, input__available(input));

		if (kept)
			strbuf__add(kept, input->next, step);
		input->next += step;
		size -= step;
	}
	return size == 0;
}
