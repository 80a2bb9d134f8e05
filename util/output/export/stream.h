/* An export's outgoing bytes, gzipped or not. Append to @text and relieve it between items. */
#pragma once

#include <zlib.h>

#include "base/output.h"

struct export_stream {
	struct strbuf text;
	struct output *output;
	bool is_gzipped;
	z_stream gzip;
};

struct error *export_stream__open(struct export_stream *stream, struct output *output, bool gzip)
	__must_check;
/* Returns false once there is no point in producing more. */
bool export_stream__relieve(struct export_stream *stream);
/* A failure to write is left in the output. */
void export_stream__close(struct export_stream *stream);

/* Starts zlib's compressor, for a gzip file. */
bool gzip__start(z_stream *gzip, int level);
