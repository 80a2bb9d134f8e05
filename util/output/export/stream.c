#include "output/export/stream.h"

#define WITH_GZIP_WRAPPER 16
#define USUAL_MEMORY_LEVEL 8

bool gzip__start(z_stream *gzip, int level)
{
	return deflateInit2(gzip, level, Z_DEFLATED, MAX_WBITS + WITH_GZIP_WRAPPER,
			    USUAL_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK;
}

struct error *export_stream__open(struct export_stream *stream, struct output *output, bool gzip)
{
	*stream = (struct export_stream){ .output = output, .is_gzipped = gzip };
	if (gzip && !gzip__start(&stream->gzip, Z_BEST_SPEED))
		return error__new("cannot start zlib's compressor");
	return NULL;
}

static void compress_text(struct export_stream *stream, int flush)
{
	struct strbuf *packed = &stream->output->text;
	z_stream *gzip = &stream->gzip;

	gzip->next_in = (Bytef *)stream->text.data;
	gzip->avail_in = (uInt)stream->text.len;
	do {
		gzip->next_out = (Bytef *)strbuf__reserve(packed, OUTPUT_CHUNK);
		gzip->avail_out = OUTPUT_CHUNK;
		deflate(gzip, flush);
		strbuf__set_len(packed, packed->len + OUTPUT_CHUNK - gzip->avail_out);
		output__relieve(stream->output);
	} while (!gzip->avail_out);
}

static void pass_on(struct export_stream *stream, int flush)
{
	if (stream->is_gzipped)
		compress_text(stream, flush);
	else
		output__add(stream->output, &stream->text);
	strbuf__clear(&stream->text);
}

bool export_stream__relieve(struct export_stream *stream)
{
	if (stream->text.len >= OUTPUT_CHUNK)
		pass_on(stream, Z_NO_FLUSH);
	return !stream->output->error_code;
}

void export_stream__close(struct export_stream *stream)
{
	pass_on(stream, Z_FINISH);
	if (stream->is_gzipped)
		deflateEnd(&stream->gzip);
	strbuf__free(&stream->text);
}
