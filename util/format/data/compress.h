/* Wraps records in COMPRESSED records: independent zstd frames that end on record boundaries. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"

#define HIGHEST_COMPRESSION_LEVEL 22

struct compressor {
	struct ZSTD_CCtx_s *context;
	int level;
	struct strbuf frame;
};

struct error *compressor__init(struct compressor *compressor, int level) __must_check;
/* Appends the wrapped records. The tool's own records stay outside, where readers look for them. */
struct error *compressor__add(struct compressor *compressor, const char *records, size_t size,
			      struct strbuf *out) __must_check;
/* Fills the payload of FEATURE_COMPRESSED. */
void compressor__describe(const struct compressor *compressor, u32 ratio, struct strbuf *payload);
void compressor__free(struct compressor *compressor);
