#include "format/data/source.h"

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

void source__init_mapped(struct source *source, const struct mapping *mapping, u64 start, u64 end)
{
	const u8 *bytes = mapping->bytes ? mapping->bytes : (const u8 *)"";

	*source = (struct source){ .next = bytes + start, .end = bytes + end, .end_offset = end };
}

static bool refill_from_pipe(struct source *source)
{
	ssize_t got;

	do {
		got = read(source->fd, strbuf__reserve(&source->buffer, REFILL_SIZE), REFILL_SIZE);
	} while (got < 0 && errno == EINTR);
	if (got < 0)
		source->error = error__system(errno, "reading failed");
	else
		source->buffer.len += (size_t)got;
	return got > 0;
}

void source__init_pipe(struct source *source, int fd)
{
	*source = (struct source){ .refill = refill_from_pipe, .fd = fd };
}

static bool refill_from_zstd(struct source *source)
{
	struct zstd_input *zstd = source->zstd;
	ZSTD_outBuffer out = { strbuf__reserve(&source->buffer, REFILL_SIZE), REFILL_SIZE, 0 };

	if (!zstd)
		return false;
	/* With all input taken, the decoder can still hold output. */
	do {
		size_t result = ZSTD_decompressStream(zstd->stream, &out, &zstd->pending);

		if (ZSTD_isError(result)) {
			source->error = error__new("the compressed data is damaged (%s)",
						   ZSTD_getErrorName(result));
			return false;
		}
	} while (!out.pos && zstd->pending.pos < zstd->pending.size);
	zstd->produced += out.pos;
	if (zstd->produced > LARGEST_DECOMPRESSED_RECORD) {
		source->error = error__new("a compressed record expands past the limit of %u MiB",
					   LARGEST_DECOMPRESSED_RECORD >> 20);
		return false;
	}
	if (!out.pos)
		source->refill = NULL;
	source->buffer.len += out.pos;
	return out.pos > 0;
}

void source__init_zstd(struct source *source)
{
	*source = (struct source){ 0 };
}

void source__feed_zstd(struct source *source, const void *bytes, size_t size)
{
	if (!source->zstd) {
		source->zstd = xcalloc(1, sizeof(*source->zstd));
		source->zstd->stream = ZSTD_createDStream();
	}
	strbuf__clear(&source->zstd->copy);
	strbuf__add(&source->zstd->copy, bytes, size);
	source->zstd->pending = (ZSTD_inBuffer){ source->zstd->copy.data, size, 0 };
	source->zstd->produced = 0;
	source->refill = refill_from_zstd;
}

void source__free(struct source *source)
{
	if (source->zstd) {
		ZSTD_freeDStream(source->zstd->stream);
		strbuf__free(&source->zstd->copy);
	}
	free(source->zstd);
	strbuf__free(&source->buffer);
	error__free(source->error);
	*source = (struct source){ 0 };
}

bool source__widen(struct source *source, size_t size)
{
	while (source__available(source) < size) {
		size_t kept = source__available(source);
		bool grew;

		if (!source->refill || source->error)
			return false;
		if (kept)
			memmove(source->buffer.data, source->next, kept);
		source->buffer.len = kept;
		grew = source->refill(source);
		source->end_offset += source->buffer.len - kept;
		source->next = (const u8 *)source->buffer.data;
		source->end = source->next + source->buffer.len;
		if (!grew)
			return false;
	}
	return true;
}

bool source__consume(struct source *source, u64 size, struct strbuf *kept)
{
	while (size && source__need(source, 1)) {
		size_t step = (size_t)MIN(size, source__available(source));

		if (kept)
			strbuf__add(kept, source->next, step);
		source->next += step;
		size -= step;
	}
	return size == 0;
}
