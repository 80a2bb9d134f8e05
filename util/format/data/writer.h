/*
 * Writes a recording so that it is whole after every call, and at nearly every moment inside one:
 * see Documentation/file-format.md. A FIFO or "-" gets pipe mode.
 */
#pragma once

#include "base/error.h"
#include "format/data/compress.h"
#include "format/data/destination.h"
#include "format/data/features.h"

struct writer {
	struct destination file; /* publish it before or after writer__finish() */
	u64 data_size;		 /* as written */
	u64 uncompressed_size;

	/* Private. */
	const struct evlist *evlist;
	struct feature_set *features;
	struct file_header header;
	struct file_section early[FEATURE_LIMIT]; /* payloads that lie before the data */
	u64 trailer_size;			  /* of the table and the payloads after the data */
	struct compressor compressor;
	struct strbuf compressed;
	struct strbuf trailer;
};

/*
 * Starts a recording of these events, which have their ids. The evlist and the features stay the
 * caller's and must outlive the writer. The build ids and sample times may change between calls.
 * @compression_level is zstd's, or 0. An existing file is not touched before it is published.
 */
struct error *writer__create(struct writer *writer, const char *path, const struct evlist *evlist,
			     struct feature_set *features, int compression_level) __must_check;
/* Commits whole records. After a failure the file holds all that was committed before. */
struct error *writer__append(struct writer *writer, const void *records, size_t size) __must_check;
/* Writes all features after the data, where every tool expects them. */
struct error *writer__finish(struct writer *writer) __must_check;
/* Removes a file that was never published. Safe on a writer that is all zeroes. */
void writer__close(struct writer *writer);
