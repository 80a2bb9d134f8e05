#include "output/export/stream.h"

#include <zlib.h>

#include "base/memory.h"

#define WITH_GZIP_WRAPPER 16
#define USUAL_MEMORY_LEVEL 8

struct error *export_stream__open(struct export_stream *stream, struct output *output, bool gzip)
{
	*stream = (struct export_stream){ .output = output };
	if (!gzip)
		return NULL;
	stream->gzip = xcalloc(1, sizeof(*stream->gzip));
	if (deflateInit2(stream->gzip, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + WITH_GZIP_WRAPPER,
			 USUAL_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK)
		return NULL;
	free(steal(stream->gzip));
	return error__new("cannot start zlib's compressor");
}

static void compress_text(struct export_stream *stream, int flush)
{
	struct strbuf *packed = &stream->output->text;
	z_stream *gzip = stream->gzip;

	gzip->next_in = (Bytef *)stream->text.data;
	gzip->avail_in = (uInt)stream->text.len;
	do {
		gzip->next_out = (Bytef *)strbuf__reserve(packed, OUTPUT_CHUNK);
		gzip->avail_out = OUTPUT_CHUNK;
		deflate(gzip, flush);
		strbuf__set_len(packed, packed->len + OUTPUT_CHUNK - gzip->avail_out);
		output__relieve(stream->output);
	} while (!gzip->avail_out);
	strbuf__clear(&stream->text);
}

void export_stream__flush(struct export_stream *stream)
{
	struct strbuf empty;

	if (stream->gzip) {
		compress_text(stream, Z_NO_FLUSH);
		return;
	}
	empty = stream->output->text;
	stream->output->text = stream->text;
	stream->text = empty;
	output__flush(stream->output);
}

void export_stream__close(struct export_stream *stream)
{
	if (stream->gzip) {
		compress_text(stream, Z_FINISH);
		deflateEnd(stream->gzip);
		free(steal(stream->gzip));
	} else {
		export_stream__flush(stream);
	}
	strbuf__free(&stream->text);
}
