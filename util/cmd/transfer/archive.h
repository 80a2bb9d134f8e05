/* perf archive: a part of the build-id cache as a tar file, with the recording or without. */
#pragma once

#include "base/text.h"
#include "model/session/session.h"

#define BZIP2_SUFFIX ".tar.bz2"
#define ZSTD_SUFFIX ".tar.zst"
/* As upstream's --all has it: the member that is the archive of the symbols. */
#define SYMBOLS_MEMBER "perf.symbols"

struct archive_request {
	const struct session_options *session;
	const char *recording;	   /* or a folder of pieces */
	const char *excluded_file; /* lists build ids; or NULL */
	bool with_recording, is_zstd;
};

/* Whether it is named "data" or "data.N", as the files of "record --threads" are. */
static inline bool archive__is_part_of_threads(const char *name)
{
	const char *rest = str_after(name, "data");

	return rest && (!*rest || (*rest == '.' && !rest[1 + strspn(rest + 1, "0123456789")]));
}

struct error *archive__pack(const struct archive_request *request, const char *path) __must_check;
/* Counts the files that the cache at @root lacked. A recording goes to the current folder. */
struct error *archive__unpack(const char *path, const char *root, bool takes_recordings,
			      size_t *added) __must_check;
