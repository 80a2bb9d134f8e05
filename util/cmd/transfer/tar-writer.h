/*
 * Writes a compressed tar file. Its chunks are compressed on all cores, each as a stream of its
 * own; bzip2 and zstd both read such streams in a row as one.
 */
#pragma once

#include "base/conveyor.h"
#include "cmd/transfer/libarchive.h"

struct tar_writer {
	/* Private. */
	const struct libarchive *library;
	struct archive *archive;
	const char *name; /* for messages */
	bool is_zstd;
	time_t now;
	struct output out;
	struct pool *pool;
	struct conveyor conveyor;
	struct strbuf *chunks; /* by their numbers, around the conveyor's window */
	_Atomic bool cannot_compress;
};

/* It must not move. End it even if this fails. */
struct error *tar_writer__start(struct tar_writer *writer, const struct libarchive *library, int fd,
				const char *name, bool is_zstd) __must_check;
struct error *tar_writer__add_bytes(struct tar_writer *writer, const char *name, const void *bytes,
				    size_t size) __must_check;
struct error *tar_writer__add_link(struct tar_writer *writer, const char *name, const char *target)
	__must_check;
/* It keeps its date. */
struct error *tar_writer__add_file(struct tar_writer *writer, const char *name, int fd)
	__must_check;
/* Returns @failure, or else its own. */
struct error *tar_writer__end(struct tar_writer *writer, struct error *failure) __must_check;
