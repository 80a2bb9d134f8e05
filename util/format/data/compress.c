#include "format/data/compress.h"

#include <zstd.h>

#include "format/abi/record.h"

#define FRAME_INPUT (512UL << 10)
/* Upstream decompresses each record into a buffer of this size. */
#define READER_BUFFER (FRAME_INPUT + 2 * (RECORD_MAX_SIZE + 1UL))
#define LARGEST_PIECE (RECORD_MAX_SIZE - 2 * sizeof(struct record_header) + 1)
#define COMPRESSION_ZSTD 1

struct error *compressor__init(struct compressor *compressor, int level)
{
	*compressor = (struct compressor){ .context = ZSTD_createCCtx(), .level = level };
	return compressor->context ? NULL : error__new("cannot start zstd");
}

static struct error *add_frame(struct compressor *compressor, const char *records, size_t size,
			       struct strbuf *out)
{
	size_t room = ZSTD_compressBound(size);
	char *frame = strbuf__reserve(&compressor->frame, room);
	size_t frame_size = size ? ZSTD_compressCCtx(compressor->context, frame, room, records,
						     size, compressor->level) :
				   0;

	if (ZSTD_isError(frame_size))
		return error__new("compression failed: %s", ZSTD_getErrorName(frame_size));
	for (size_t done = 0; done < frame_size; done += LARGEST_PIECE) {
		size_t start = record__begin(out, RECORD_COMPRESSED, 0);

		strbuf__add(out, frame + done, MIN(frame_size - done, LARGEST_PIECE));
		record__end(out, start);
	}
	return NULL;
}

struct error *compressor__add(struct compressor *compressor, const char *records, size_t size,
			      struct strbuf *out)
{
	const struct record_header *record;
	const char *pending = records;
	const char *next = records;

	while ((record = record__next(&next, records + size))) {
		if (record->type >= RECORD_FIRST_USER_TYPE) {
			TRY(add_frame(compressor, pending, (size_t)((const char *)record - pending),
				      out));
			strbuf__add(out, record, record->size);
			pending = next;
		} else if ((size_t)(next - pending) >= FRAME_INPUT) {
			TRY(add_frame(compressor, pending, (size_t)(next - pending), out));
			pending = next;
		}
	}
	return add_frame(compressor, pending, (size_t)(next - pending), out);
}

void compressor__describe(const struct compressor *compressor, u32 ratio, struct strbuf *payload)
{
	strbuf__add_u32(payload, 0); /* version */
	strbuf__add_u32(payload, COMPRESSION_ZSTD);
	strbuf__add_u32(payload, (u32)compressor->level);
	strbuf__add_u32(payload, ratio);
	strbuf__add_u32(payload, READER_BUFFER);
}

void compressor__free(struct compressor *compressor)
{
	ZSTD_freeCCtx(compressor->context);
	strbuf__free(&compressor->frame);
	compressor->context = NULL;
}
