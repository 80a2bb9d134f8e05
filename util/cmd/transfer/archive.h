/* Archives of the files that name a recording's samples: a part of a build-id cache, as tar. */
#pragma once

#include "model/session/session.h"

/* Reads the open session, and writes what its samples and stacks need to @path. */
struct error *archive__pack(struct session *session, const char *path) __must_check;
/* Adds an archive's files to the cache at @root, and counts those that were new. */
struct error *archive__unpack(const char *path, const char *root, size_t *added) __must_check;
