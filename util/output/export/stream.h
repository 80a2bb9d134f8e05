/* An export's outgoing bytes, gzipped or not. Append to @text and relieve it between items. */
#pragma once

#include "base/output.h"

struct export_stream {
	struct strbuf text;
	struct output *output;
	struct z_stream_s *gzip; /* or NULL */
};

struct error *export_stream__open(struct export_stream *stream, struct output *output, bool gzip)
	__must_check;
void export_stream__flush(struct export_stream *stream);
/* A failure to write is left in the output. */
void export_stream__close(struct export_stream *stream);

/* Returns false once there is no point in producing more. */
static inline bool export_stream__relieve(struct export_stream *stream)
{
	if (unlikely(stream->text.len >= OUTPUT_CHUNK))
		export_stream__flush(stream);
	return !stream->output->error_code;
}
