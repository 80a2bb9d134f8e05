/* The files that name the samples of recordings, as members of an archive. */
#pragma once

#include "cmd/transfer/archive.h"
#include "cmd/transfer/tar-writer.h"

/* Adds each file once. Fails if there is none, unless the request has the recording packed. */
struct error *archive__add_symbols(struct tar_writer *tar, const struct archive_request *request,
				   const str_vec *pieces) __must_check;
