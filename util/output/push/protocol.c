#include "output/push/protocol.h"

#include "output/export/stream.h"

static void *allocate(void *context, uInt count, uInt size)
{
	return xreallocarray(NULL, count, size);
}

/* With memory that cannot run out and room for all of it, zlib has no way to fail. */
void add_gzipped(struct strbuf *out, const struct strbuf *plain)
{
	z_stream gzip = { .next_in = (Bytef *)plain->data,
			  .avail_in = (uInt)plain->len,
			  .zalloc = allocate };

	gzip__start(&gzip, Z_DEFAULT_COMPRESSION);
	gzip.avail_out = (uInt)deflateBound(&gzip, plain->len);
	gzip.next_out = (Bytef *)strbuf__reserve(out, gzip.avail_out);
	deflate(&gzip, Z_FINISH);
	strbuf__set_len(out, out->len + gzip.total_out);
	deflateEnd(&gzip);
}
