/*
 * A checksum of a cached file, in an extended attribute. It belongs to the inode, so a file that
 * upstream's perf or tar puts in its place is never judged by it.
 */
#pragma once

#include <sys/stat.h>

#include "base/compiler.h"

enum seal_state {
	SEAL_INTACT,
	SEAL_BROKEN,
	SEAL_MISSING,	 /* another tool or an earlier release wrote the file */
	SEAL_IMPOSSIBLE, /* the file system has no such attributes */
};

/* Seals the contents as they are. @original is the file that they were found equal to, or NULL. */
void cache_seal__apply(int fd, const struct stat *original);
enum seal_state cache_seal__check(int fd);
/* Whether the copy was found equal to this file, which has not been written since. */
bool cache_seal__is_copy_of(int fd, const struct stat *original);
/* Sets the time of a file that is not broken to now, which is how its last use is known. */
void cache_seal__touch(int fd);
